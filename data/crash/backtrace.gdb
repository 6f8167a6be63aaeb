# Runs a program to its end, describing each fault on the way. Engines recover from some faults
# (WebAssembly traps, guard pages), so only the end shows which one was fatal.
set pagination off
set width 0
set disable-randomization off
set print thread-events off
set print frame-arguments presence
set print frame-info location-and-address
set print asm-demangle on
handle all nostop noprint pass
handle SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT SIGSYS stop print pass
run
while $_isvoid($_exitcode) && $_isvoid($_exitsignal)
  # A signal that the program sent to itself has no address.
  if $_siginfo.si_code > 0
    printf "Crash Address: 0x%lx\n", $_siginfo._sifields._sigfault.si_addr
    printf "Stack Pointer: 0x%lx\n", $sp
  end
  # "-s" goes on where there is no code to show.
  frame apply 1 -q -s x/i $pc
  backtrace 64
  info proc mappings
  # gdb keeps SIGTRAP for itself unless told.
  if $_siginfo.si_signo == 5
    signal SIGTRAP
  else
    continue
  end
end
