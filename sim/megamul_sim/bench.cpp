// The clock loop around the Verilated chip. It serves the requests of rtl.py, in 32-bit words.
//
// Usage: bench STATE_SEED STALL_SEED WAVEFORM COVERAGE, with "-" for no stalls and for no such file.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "Vmegamul.h"
#include "verilated.h"
#if VM_COVERAGE
#include "verilated_cov.h"
#endif
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

using Words = std::vector<uint32_t>;
enum Request : uint32_t { OFFER, CLOCK, READ, WRITE, RESET };

constexpr size_t BEAT_SLOTS = PORT_BITS / 32;
constexpr uint64_t HALF_PERIOD_PS = 5000;
constexpr int REGISTER_PATIENCE = 100;  // cycles

struct Fault {
    const char* cause;
};

// Pauses for one stream. Their rate changes now and then, from none to nearly every cycle.
class Stalls {
  public:
    Stalls(std::optional<uint64_t> seed, int stream) : enabled(seed), random(seed.value_or(0) * 4 + stream) {}

    bool pause() {
        if (!enabled) return false;
        if (random() % 32 == 0) sixteenths = std::array{0u, 0u, 4u, 8u, 15u}[random() % 5];
        return random() % 16 < sixteenths;
    }

  private:
    bool enabled;
    std::mt19937_64 random;
    unsigned sixteenths = 8;
};

// An AXI4-Stream master. A beat stays until it is taken; between beats the data wires carry noise.
class Source {
  public:
    Source(CData& valid, const CData& ready, void* data, size_t beat_slots, Stalls stalls)
        : valid(valid), ready(ready), data(data), beat_slots(beat_slots), stalls(stalls) {}

    void offer(const Words& more) {
        slots.erase(slots.begin(), slots.begin() + next);
        slots.insert(slots.end(), more.begin(), more.end());
        next = 0;
    }

    void clear() { next = slots.size(), waiting = false; }

    uint32_t beats_left() const { return (slots.size() - next) / beat_slots; }

    void drive() {
        if (waiting) return;
        bool was_valid = valid;
        valid = waiting = next < slots.size() && !stalls.pause();
        if (valid)
            std::memcpy(data, &slots[next], 4 * beat_slots);
        else if (was_valid)
            std::memset(data, 0xA5 ^ next, 4 * beat_slots);
    }

    void sample() {
        if (valid && ready) next += beat_slots, waiting = false;
    }

  private:
    CData& valid;
    const CData& ready;
    void* data;
    size_t beat_slots;
    Stalls stalls;
    Words slots;
    size_t next = 0;
    bool waiting = false;
};

// An AXI4-Stream slave. It keeps each beat's slots and then its tlast.
class Sink {
  public:
    Words received;

    Sink(Vmegamul& chip, Stalls stalls) : chip(chip), stalls(stalls) {}

    void clear() { received.clear(), stalled.reset(); }

    void drive() { chip.m_axis_data_tready = !stalls.pause(); }

    void sample() {
        std::optional<Beat> beat;
        if (chip.m_axis_data_tvalid) {
            std::memcpy(beat.emplace().data(), static_cast<void*>(&chip.m_axis_data_tdata), 4 * BEAT_SLOTS);
            beat->back() = chip.m_axis_data_tlast;
        }
        if (stalled && stalled != beat) throw Fault{"the chip changed an output beat before it was taken"};
        if (beat && chip.m_axis_data_tready) {
            received.insert(received.end(), beat->begin(), beat->end());
            beat.reset();
        }
        stalled = beat;
    }

  private:
    using Beat = std::array<uint32_t, BEAT_SLOTS + 1>;
    Vmegamul& chip;
    Stalls stalls;
    std::optional<Beat> stalled;
};

class Bench {
    VerilatedContext& context;
    Vmegamul chip;
    const bool stalling;

  public:
    Source commands, data;
    Sink output;

    Bench(VerilatedContext& context, std::optional<uint64_t> seed, const char* waveform)
        : context(context),
          chip(&context),
          stalling(seed.has_value()),
          commands(chip.s_axis_cmd_tvalid, chip.s_axis_cmd_tready, &chip.s_axis_cmd_tdata, 1, {seed, 0}),
          data(chip.s_axis_data_tvalid, chip.s_axis_data_tready, &chip.s_axis_data_tdata, BEAT_SLOTS, {seed, 1}),
          output(chip, {seed, 2}) {
#if VM_TRACE
        chip.eval();  // This creates the tiles' models, which must exist to be traced.
        chip.trace(&trace, 99);
        trace.open(waveform);
        if (!trace.isOpen()) throw Fault{"the waveform file cannot be written"};
#endif
    }

    void reset() {
        commands.clear(), data.clear();
        chip.s_axil_awvalid = chip.s_axil_wvalid = chip.s_axil_arvalid = 0;
        chip.s_axil_bready = chip.s_axil_rready = 1;
        chip.rst = 1;
        settle();
        rise();
        chip.rst = 0;
        output.clear();
    }

    void clock() {
        settle();
        commands.sample(), data.sample(), output.sample();
        rise();
    }

    uint32_t read(uint32_t address) {
        chip.s_axil_araddr = address;
        chip.s_axil_arvalid = 1;
        return transact(chip.s_axil_rvalid, chip.s_axil_rresp);
    }

    void write(uint32_t address, uint32_t value) {
        chip.s_axil_awaddr = address;
        chip.s_axil_wdata = value;
        chip.s_axil_wstrb = 0xF;
        chip.s_axil_awvalid = chip.s_axil_wvalid = 1;
        transact(chip.s_axil_bvalid, chip.s_axil_bresp);
    }

  private:
#if VM_TRACE
    VerilatedVcdC trace;
#endif

    // Clocks the chip until an AXI4-Lite response comes, and returns the read data that came with it.
    // With stalls, the response has to wait for a cycle.
    uint32_t transact(const CData& answered, const CData& response) {
        bool ready = !stalling;
        for (int cycle = 0; cycle < REGISTER_PATIENCE; cycle++) {
            chip.s_axil_bready = chip.s_axil_rready = ready;
            settle();
            commands.sample(), data.sample(), output.sample();
            bool done = answered && ready;
            bool ar = chip.s_axil_arready, aw = chip.s_axil_awready, w = chip.s_axil_wready;
            ready |= answered;
            uint32_t value = chip.s_axil_rdata;
            if (done && response) throw Fault{"the chip refused a register access"};
            rise();
            chip.s_axil_arvalid &= !ar, chip.s_axil_awvalid &= !aw, chip.s_axil_wvalid &= !w;
            if (done) return value;
        }
        throw Fault{"the chip does not answer a register access"};
    }

    // Inputs change with the falling edge.
    void settle() {
        commands.drive(), data.drive(), output.drive();
        half_cycle(0);
    }

    void rise() { half_cycle(1); }

    void half_cycle(bool level) {
        uint64_t end = context.time() + HALF_PERIOD_PS;
        chip.clk = level;
        evaluate();
        // Only foreign models, such as OpenRAM's, have delays.
        while (chip.eventsPending() && chip.nextTimeSlot() < end) {
            context.time(chip.nextTimeSlot());
            evaluate();
        }
        context.time(end);
    }

    void evaluate() {
        chip.eval();
#if VM_TRACE
        trace.dump(context.time());
#endif
    }
};

// Exits in good order if the host has gone, so that the waveform is complete.
Words receive(size_t count) {
    Words words(count);
    if (std::fread(words.data(), 4, count, stdin) != count) throw Fault{nullptr};
    return words;
}

void serve(Bench& bench, FILE* answers) {
    auto send = [&](const Words& words) { std::fwrite(words.data(), 4, words.size(), answers); };
    for (;;) {
        Words request = receive(3);
        uint32_t first = request[1], second = request[2];
        switch (request[0]) {
        case OFFER:
            bench.commands.offer(receive(first));
            bench.data.offer(receive(second));
            break;
        case CLOCK:
            for (uint32_t cycle = 0; cycle < first; cycle++) bench.clock();
            send({bench.commands.beats_left(), bench.data.beats_left(), uint32_t(bench.output.received.size())});
            send(bench.output.received);
            bench.output.received.clear();
            break;
        case READ: send({bench.read(first)}); break;
        case WRITE: bench.write(first, second); break;
        case RESET: bench.reset(); break;
        }
        std::fflush(answers);
    }
}

}  // namespace

int main(int, char** arguments) {
    // Whatever the Verilog prints must stay out of the answers.
    FILE* answers = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO);

    VerilatedContext context;
    context.threads(1);
    context.randReset(2);  // Registers, memories and X all start as noise.
    context.randSeed(std::atoi(arguments[1]));
    context.traceEverOn(VM_TRACE);
    std::optional<uint64_t> stall_seed;
    if (std::string(arguments[2]) != "-") stall_seed = std::strtoull(arguments[2], nullptr, 10);

    std::unique_ptr<Bench> bench;
    try {
        bench = std::make_unique<Bench>(context, stall_seed, arguments[3]);
        serve(*bench, answers);
    } catch (Fault fault) {
#if VM_COVERAGE
        context.coveragep()->write(arguments[4]);
#endif
        if (!fault.cause) return 0;
        std::fflush(stdout);
        std::fprintf(stderr, "%s\n", fault.cause);
        return 1;
    }
}
