# Builds ./host from the Duktape source in Debian's duktape-dev.
DUKTAPE = /usr/share/duktape
CC = clang
CFLAGS = -O2 -g
# Only the engine is instrumented, so that edges in the host do not count as discoveries.
COVERAGE = -fsanitize-coverage=trace-pc-guard

host: host.c reprl.c reprl.h duktape.o
	$(CC) $(CFLAGS) -I"$(DUKTAPE)" $(filter-out %.h,$^) -lm -o $@

duktape.o: $(DUKTAPE)/duktape.c
	$(CC) $(CFLAGS) $(COVERAGE) -w -c $< -o $@
