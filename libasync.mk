# SPDX-License-Identifier: MIT
# For a firmware's GNU Makefile to include: core, time and sync for a target with no operating
# system. See docs/embedded.md.
#
# It sets
#   LIBASYNC_SOURCES   the C files to compile
#   LIBASYNC_CFLAGS    the flags for those, and for every file that includes their headers
# and reads, if it is set before the include,
#   LIBASYNC_FLAT_DIR  a folder in which to make a stand-in for each source, named as in
#                      libasync-time-timers.c. LIBASYNC_SOURCES then lists those. It is for a
#                      Makefile that puts all objects in one folder, where two timers.c would clash.

libasync_top := $(dir $(lastword $(MAKEFILE_LIST)))
libasync_layers := libasync-core libasync-time libasync-sync

# Windows may have no cat, and Make before 4.2 cannot read a file.
libasync_read = $(if $(filter 3.% 4.0 4.1,$(MAKE_VERSION)),$(shell cat $1),$(file <$1))

# Each line of a sources.txt is PATH or CONDITION:PATH.
libasync_paths := $(foreach layer,$(libasync_layers),$(addprefix $(layer)/,$(filter src/%,\
    $(patsubst bare:%,%,$(call libasync_read,$(libasync_top)$(layer)/sources.txt)))))

LIBASYNC_CFLAGS := $(libasync_layers:%=-I$(libasync_top)%/include)

ifndef LIBASYNC_FLAT_DIR
LIBASYNC_SOURCES := $(addprefix $(libasync_top),$(libasync_paths))
else
libasync_stand_in = $(LIBASYNC_FLAT_DIR)/$(subst /,-,$(subst /src/,/,$1))
LIBASYNC_SOURCES := $(foreach path,$(libasync_paths),$(call libasync_stand_in,$(path)))
LIBASYNC_CFLAGS += -iquote $(libasync_top)

define libasync_rule
$(call libasync_stand_in,$1): $(libasync_top)$1
	@mkdir -p $$(@D)
	@echo '#include "$1"' >$$@
endef

libasync_goal := $(.DEFAULT_GOAL)
$(foreach path,$(libasync_paths),$(eval $(call libasync_rule,$(path))))
.DEFAULT_GOAL := $(libasync_goal)
endif
