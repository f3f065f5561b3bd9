# LibreLane's own check, which it runs on one core.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
set_thread_count $::env(DRT_THREADS)
source $::env(SCRIPTS_DIR)/openroad/antenna_check.tcl
