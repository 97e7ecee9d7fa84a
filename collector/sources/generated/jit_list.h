/* Follows the object files that a process lists in __jit_debug_descriptor, GDB's JIT interface. */
#pragma once

struct jit_list;
struct process;

struct jit_list *jit_list_create(struct process *process);
void jit_list_destroy(struct jit_list *list);
/* Declare the functions of new objects, and note which objects have gone. */
void jit_list_read(struct jit_list *list);
/* Declare those of the object that is being registered, and expect later ones to come this way. */
void jit_list_take_announced(struct jit_list *list);
/* Withdraw the functions of those, once the samples from before their going have been taken. */
void jit_list_withdraw(struct jit_list *list);
