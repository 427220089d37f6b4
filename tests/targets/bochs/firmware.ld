/* 64 KiB of ROM, which a PC shows both below 4 GiB, where it starts, and below 1 MiB. */
OUTPUT_FORMAT(binary)

SECTIONS {
  .rom 0xf0000 : {
    *(.text .text.* .rodata .rodata.*)
    . = 0xfff0;
    *(.reset)
    . = 0x10000;
  }
  .variables 0x10000 (NOLOAD) : { *(.bss .bss.*) }
  .data : { *(.data .data.*) }
  ASSERT(SIZEOF(.data) == 0, "nothing gives variables a first value other than zero")
  /DISCARD/ : { *(*) }
}
