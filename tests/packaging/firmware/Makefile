# The board example as a project of its own, with every object in one folder, as STM32CubeMX has it.
# tools/checks/firmware.sh adds the manual's lines.
BUILD = build
C_SOURCES = $(wildcard app/*.c)
ARCH = -mcpu=cortex-m0 -mthumb --specs=picolibc.specs
CFLAGS = $(ARCH) -Os -Wall -Wextra -Werror -ffunction-sections -fdata-sections
LDFLAGS = $(ARCH) -Wl,--gc-sections,--defsym=__flash=0,--defsym=__flash_size=256K \
    -Wl,--defsym=__ram=0x20000000,--defsym=__ram_size=16K

include manual.mk

OBJECTS = $(addprefix $(BUILD)/,$(notdir $(C_SOURCES:.c=.o)))
vpath %.c $(sort $(dir $(C_SOURCES)))

$(BUILD)/firmware: $(OBJECTS)
	arm-none-eabi-gcc $(LDFLAGS) $(OBJECTS) -o $@

$(BUILD)/%.o: %.c | $(BUILD)
	arm-none-eabi-gcc $(CFLAGS) -c $< -o $@

$(BUILD):
	mkdir $@
