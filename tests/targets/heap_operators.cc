// Uses every form of new and delete, prints, throws and catches, frees a block in a static
// destructor, and leaks 1,234 bytes. With an argument, no allocation fails.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string>

#define GROUP extern "C" __attribute__((noipa)) void

static void *volatile kept;
static char *reserve;
static volatile size_t too_much = SIZE_MAX / 2 - 4096;
static const std::string freed_at_exit(500, 'x');

static void *used(void *block)
{
	kept = block;
	return block;
}

// 12 blocks of 660 bytes.
GROUP every_form()
{
	const std::align_val_t wide{ 64 };

	operator delete(used(operator new(0)));
	operator delete[](used(operator new[](10)));
	operator delete(used(operator new(20)), 20);
	operator delete[](used(operator new[](30)), 30);
	operator delete(used(operator new(40, std::nothrow)), std::nothrow);
	operator delete[](used(operator new[](50, std::nothrow)), std::nothrow);
	operator delete(used(operator new(60, wide)), wide);
	operator delete[](used(operator new[](70, wide)), wide);
	operator delete(used(operator new(80, wide)), 80, wide);
	operator delete[](used(operator new[](90, wide)), 90, wide);
	operator delete(used(operator new(100, wide, std::nothrow)), wide, std::nothrow);
	operator delete[](used(operator new[](110, wide, std::nothrow)), wide, std::nothrow);
}

GROUP throwing()
{
	for (int i = 0; i < 10; i++) {
		try {
			throw std::runtime_error(std::string(100, 'e'));
		} catch (const std::exception &error) {
			std::cout << error.what()[0] << '\n';
		}
	}
}

// 2 failures.
GROUP refused()
{
	try {
		used(new char[too_much]);
		abort();
	} catch (const std::bad_alloc &) {
		if (used(new (std::nothrow) char[too_much]))
			abort();
	}
}

GROUP give_up_reserve()
{
	delete[] reserve;
	free(used(malloc(33)));
	std::set_new_handler(nullptr);
}

GROUP handled()
{
	reserve = new char[777];
	std::set_new_handler(give_up_reserve);
	try {
		used(operator new(too_much));
	} catch (const std::bad_alloc &) {
		puts("refused");
	}
}

GROUP leaky()
{
	used(new char[1234]);
}

int main(int argc, char **)
{
	every_form();
	throwing();
	if (argc == 1) {
		refused();
		handled();
	}
	leaky();
	return 0;
}
