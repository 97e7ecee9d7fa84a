/* A short chain of calls, to be built without .eh_frame. Stepping starts at the int3. */
#include <unistd.h>

int inner(int value);
int outer(int value);

#ifdef CHAIN
__attribute__((noinline)) int inner(int value)
{
	return value + (getppid() < 0);
}

int outer(int value)
{
	return inner(value) * inner(value + 1);
}
#else
int main(void)
{
	getppid();
	__asm__ volatile("int3");
	_exit(outer(2) != 6);
}
#endif
