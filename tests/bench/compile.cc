// Something for g++ to chew on: the standard library's heaviest templates.
#include <iostream>
#include <map>
#include <regex>

int main(int, char **argv)
{
	std::map<std::string, int> counts;
	std::cmatch match;

	if (std::regex_search(argv[2], match, std::regex(argv[1])))
		counts[match[0]]++;
	std::cout << counts.size() << '\n';
}
