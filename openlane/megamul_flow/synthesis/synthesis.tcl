# RTL to a flat sky130 netlist. Arguments come from the environment, so that no path is read as Tcl.
yosys -import
set top $::env(TOP)
set liberty $::env(LIBERTY)
set here [file dirname [info script]]
set dont_use [concat {*}[lmap cell $::env(DONT_USE) { list -dont_use $cell }]]

read_liberty -lib -ignore_miss_func $liberty
read_verilog -lib $here/gates.v
foreach source [lsort [glob -nocomplain macros/*.v]] { read_verilog -lib $source }
read_verilog {*}[lsort [glob rtl/*.v]]
hierarchy -check -top $top
procs -norom
attrmap -remove init

# Modules with registers stay whole until the end. Each is then mapped once however often it is used, and
# its cells carry its name into timing reports and area figures.
setattr -mod -set keep_hierarchy 1 t:\$dff %m
flatten -separator _
synth -top $top -run coarse:fine -noshare -nofsm
opt -fast -full
memory_map
techmap -map +/techmap.v -map +/choices/sklansky.v
# Now, while each register still drives the RTL's own wire. The proof against the RTL pairs them by these names.
opt_clean
yosys rename -wire -suffix _reg {t:$_*DFF*} {t:$_DLATCH*}
foreach round {1 2 3} {
    opt -fast
    techmap -map $here/gate_map.v -map +/techmap.v
}
techmap -D BIND -map $here/gate_map.v -map +/techmap.v
opt -fast
opt_clean -purge
dfflibmap -liberty $liberty {*}$dont_use
# ABC maps the logic as it is written. Any restructuring would turn prefix adders back into ripple chains.
abc -liberty $liberty {*}$dont_use -script {+strash;&get,-n;&nf,-R,5,-C,32;&put;topo}
opt_clean -purge

splitnets -format _
yosys rename -wire -suffix _reg t:sky130_fd_sc_hd__df* t:sky130_fd_sc_hd__edf* t:sky130_fd_sc_hd__dlx*
yosys rename -enumerate -pattern g%
setattr -mod -unset keep_hierarchy
flatten -noscopeinfo -separator .
setundef -zero
opt_clean -purge
hilomap -hicell sky130_fd_sc_hd__conb_1 HI -locell sky130_fd_sc_hd__conb_1 LO
insbuf -buf sky130_fd_sc_hd__buf_1 A X
check -assert
select -assert-none t:\$*
write_verilog -noattr -noexpr -nohex -nodec netlist.v
