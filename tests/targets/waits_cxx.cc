// Uses the C++ library's locks and streams, in known amounts.
#include <fstream>
#include <iostream>
#include <mutex>
#include <string>

namespace shop
{
struct Till {
	long cash;
	std::mutex guard;
} till;
} // namespace shop

int main()
{
	const std::lock_guard<std::mutex> held(shop::till.guard);
	std::string line;

	std::ofstream("stream") << std::string(99999, 'x') << '\n';
	std::ifstream in("stream");
	std::getline(in, line);
	std::cout << line.size() << std::endl;
}
