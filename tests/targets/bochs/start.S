// From reset to 64-bit mode with AVX-512 switched on, and the entry of system calls. Everything
// runs at the highest privilege. There is no interrupt table, so any fault stops the machine.

#define ROM 0xf0000
#define PAGE_TABLES 0x1000  // One page for each of three levels.
#define STACK_TOP 0x400000  // Programs start here; the stack has the 3 MiB below.
#define CODE_32 8
#define CODE_64 16
#define DATA 24             // SYSCALL takes the selector after the code's.

        .section .reset, "ax"
        .code16
        ljmp $(ROM >> 4), $(real_mode - ROM)

        .text
real_mode:
        lgdtl %cs:(descriptor_table - ROM)
        mov $0x23, %eax             // Protection; native floating point; caches on.
        mov %eax, %cr0
        ljmpl $CODE_32, $protected_mode

        .code32
protected_mode:
        mov $DATA, %eax
        mov %eax, %ds
        mov %eax, %es
        mov %eax, %ss
        xor %eax, %eax              // Clear the page tables and the variables.
        xor %edi, %edi
        mov $(0x20000 / 4), %ecx
        rep stosl

        // The first GiB maps to itself, in writable pages of 2 MiB.
        movl $(PAGE_TABLES + 0x1003), PAGE_TABLES
        movl $(PAGE_TABLES + 0x2003), PAGE_TABLES + 0x1000
        mov $0x83, %eax
1:      mov %eax, PAGE_TABLES + 0x2000(, %ecx, 8)
        add $0x200000, %eax
        inc %ecx
        cmp $512, %ecx
        jb 1b
        mov $PAGE_TABLES, %eax
        mov %eax, %cr3

        mov $0x40620, %eax          // OSXSAVE, OSXMMEXCPT, OSFXSR and PAE.
        mov %eax, %cr4
        xor %edx, %edx
        xor %ecx, %ecx              // XCR0: x87, SSE, AVX, and the three parts of AVX-512.
        mov $0xe7, %eax
        xsetbv
        mov $0xc0000080, %ecx       // EFER: long mode and SYSCALL.
        mov $0x101, %eax
        wrmsr
        mov $0xc0000082, %ecx       // LSTAR: where SYSCALL goes.
        mov $system_call, %eax
        wrmsr
        mov $0xc0000081, %ecx       // STAR: with which selectors.
        mov $CODE_64, %edx
        xor %eax, %eax
        wrmsr
        mov $0x80000023, %eax       // Paging.
        mov %eax, %cr0
        ljmp $CODE_64, $long_mode

        .code64
long_mode:
        fninit
        mov $STACK_TOP, %esp
        call Boot

// Enter(entry, stack) starts a program as Linux does.
        .globl Enter
Enter:  mov %rsi, %rsp
        xor %edx, %edx
        jmp *%rdi

// A system call may change only rax, rcx and r11, and must leave alone 128 bytes below the stack.
system_call:
        lea -128(%rsp), %rsp
        .irp register, rcx, rdi, rsi, rdx, r8, r9, r10, r11
        push %\register
        .endr
        mov %rax, %rcx
        call SystemCall
        .irp register, r11, r10, r9, r8, rdx, rsi, rdi, rcx
        pop %\register
        .endr
        push %r11
        popf
        lea 128(%rsp), %rsp
        jmp *%rcx

        .balign 8
descriptors:
        .quad 0
        .quad 0x00cf9b000000ffff    // CODE_32
        .quad 0x00af9b000000ffff    // CODE_64
        .quad 0x00cf93000000ffff    // DATA
descriptor_table:
        .word descriptor_table - descriptors - 1
        .long descriptors

        .section .note.GNU-stack, "", @progbits
