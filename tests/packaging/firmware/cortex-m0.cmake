set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m0 -mthumb --specs=picolibc.specs")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--gc-sections,--defsym=__flash=0,--defsym=__flash_size=256K \
  -Wl,--defsym=__ram=0x20000000,--defsym=__ram_size=16K")
