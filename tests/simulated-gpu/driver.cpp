// The CUDA driver's interface, over one simulated GPU. Work is done as it is asked for, whatever its stream.
// New memory holds NaN, and each allocation ends at a page that may not be touched.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <string>

#include "threads.h"

namespace {

enum Result { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_IMAGE = 200, NOT_FOUND = 500, LAUNCH_FAILED = 719 };

constexpr unsigned MOST_THREADS = 1024, MOST_SHARED_BYTES = 227 << 10, ALIGNMENT = 16;

using Graph = std::vector<std::function<void()>>;

struct Module { void* library; int file; };

Graph* captured;
// As on a GPU, a failed kernel fails all that follows.
Result outcome = SUCCESS;
std::map<void*, std::pair<char*, size_t>> mappings;

Result issue(std::function<void()> work) {
  if (captured) captured->push_back(work);
  else if (outcome == SUCCESS) work();
  return outcome;
}

Result allocate(void** address, size_t bytes) {
  const size_t page = getpagesize(), used = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, open = (used + page - 1) / page * page;
  char* const start = (char*)mmap(nullptr, open + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return OUT_OF_MEMORY;
  memset(start, 0xff, open);
  mprotect(start + open, page, PROT_NONE);
  mappings[*address = start + open - used] = {start, open + page};
  return SUCCESS;
}

Result release(void* address) {
  const auto [start, length] = mappings.extract(address).mapped();
  return munmap(start, length), SUCCESS;
}

Result copy(void* to, const void* from, size_t bytes) { return issue([=] { memcpy(to, from, bytes); }); }

void run(const Kernel* kernel, Index grid, Index block, unsigned shared_bytes, std::vector<std::string> arguments) {
  static char* const shared_end = [] { void* start; return allocate(&start, MOST_SHARED_BYTES), (char*)start + MOST_SHARED_BYTES; }();
  static bool backward;
  std::vector<void*> addresses;
  for (std::string& argument : arguments) addresses.push_back(argument.data());
  threads::kernel = kernel, threads::arguments = addresses.data();
  Team& team = threads::team;
  team.grid_size = grid, team.block_size = block;
  team.shared_memory = shared_end - (shared_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  for (team.block = {}; team.block.x < grid.x && outcome == SUCCESS; team.block.x++) {
    memset(team.shared_memory, 0xff, shared_bytes);
    if (!threads::run_team(backward = !backward)) outcome = LAUNCH_FAILED;
  }
}

}  // namespace

// Arguments that are left out make no difference here.
extern "C" {

#define DOES_NOTHING(name) Result name() { return outcome; }
DOES_NOTHING(cuInit)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventSynchronize)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuStreamWaitEvent)
DOES_NOTHING(cuStreamSynchronize)
DOES_NOTHING(cuStreamDestroy_v2)

#define MAKES_A_HANDLE(name) Result name(void** handle) { return *handle = &outcome, SUCCESS; }
MAKES_A_HANDLE(cuDevicePrimaryCtxRetain)
MAKES_A_HANDLE(cuEventCreate)
MAKES_A_HANDLE(cuStreamCreateWithPriority)

Result cuGetErrorName(Result, const char** name) { return *name = "simulated", SUCCESS; }
Result cuGetErrorString(Result result, const char** text) {
  return *text = result == LAUNCH_FAILED ? "threads that part ways at a barrier or a shuffle" : "a bad request", SUCCESS;
}

Result cuDriverGetVersion(int* version) { return *version = 0, SUCCESS; }
Result cuDeviceGetCount(int* count) { return *count = 1, SUCCESS; }
Result cuDeviceGet(int* device) { return *device = 0, SUCCESS; }
Result cuDeviceGetName(char* name) { return strcpy(name, "simulated GPU"), SUCCESS; }
Result cuDeviceGetPCIBusId(char* id) { return strcpy(id, "0000:00:00.0"), SUCCESS; }
Result cuCtxGetStreamPriorityRange(int* lowest, int* highest) { return *lowest = *highest = 0, SUCCESS; }
Result cuMemGetInfo_v2(size_t* free, size_t* total) { return *free = *total = size_t(8) << 30, SUCCESS; }

// With one multiprocessor, small meshes get the tiles and spans of large ones.
Result cuDeviceGetAttribute(int* value, int attribute) {
  enum { MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76, SHARED_BYTES = 97 };
  static const std::map<int, int> values = {{MULTIPROCESSORS, 1}, {MAJOR, 9}, {MINOR, 0}, {SHARED_BYTES, MOST_SHARED_BYTES}};
  return values.count(attribute) ? (*value = values.at(attribute), SUCCESS) : INVALID_VALUE;
}

Result cuFuncGetAttribute(int* value, int attribute) {
  enum { THREADS = 0, REGISTERS = 4 };
  return *value = attribute == THREADS ? MOST_THREADS : 64, attribute == THREADS || attribute == REGISTERS ? SUCCESS : INVALID_VALUE;
}

Result cuMemAlloc_v2(void** address, size_t bytes) { return allocate(address, bytes); }
Result cuMemHostAlloc(void** address, size_t bytes) { return allocate(address, bytes); }
Result cuMemFree_v2(void* address) { return release(address); }
Result cuMemFreeHost(void* address) { return release(address); }
Result cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
Result cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
Result cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
Result cuMemsetD8Async(void* to, unsigned char byte, size_t bytes) { return issue([=] { memset(to, byte, bytes); }); }

// The file stays open, or the loader would take the next for the same library.
Result cuModuleLoadData(Module** module, const char* image) {
  size_t length;
  memcpy(&length, image, sizeof length);
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, image + sizeof length, length) != (ssize_t)length) return OUT_OF_MEMORY;
  *module = new Module{dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW), file};
  return (*module)->library ? SUCCESS : INVALID_IMAGE;
}

Result cuModuleUnload(Module* module) { return dlclose(module->library), close(module->file), delete module, SUCCESS; }

Result cuModuleGetFunction(void** kernel, Module* module, const char* name) {
  return (*kernel = dlsym(module->library, ("kernel_" + std::string(name)).c_str())) ? SUCCESS : NOT_FOUND;
}

Result cuLaunchKernel(const Kernel* kernel, unsigned teams, unsigned teams_y, unsigned teams_z, unsigned x, unsigned y, unsigned z,
                      unsigned shared_bytes, void*, char** parameters) {
  if (teams == 0 || teams_y * teams_z != 1 || x * y * z > MOST_THREADS || shared_bytes > MOST_SHARED_BYTES) return INVALID_VALUE;
  std::vector<std::string> arguments;
  for (const unsigned* size = kernel->sizes; *size; size++) arguments.emplace_back(*parameters++, *size);
  return issue([=] { run(kernel, {teams, 1, 1}, {x, y, z}, shared_bytes, arguments); });
}

Result cuStreamBeginCapture_v2() { return captured = new Graph, SUCCESS; }
Result cuStreamEndCapture(void*, Graph** graph) { return *graph = captured, captured = nullptr, SUCCESS; }
Result cuGraphInstantiateWithFlags(Graph** executable, Graph* graph) { return *executable = new Graph(*graph), SUCCESS; }
Result cuGraphLaunch(Graph* graph) { return std::for_each(graph->begin(), graph->end(), issue), outcome; }
Result cuGraphDestroy(Graph* graph) { return delete graph, SUCCESS; }
Result cuGraphExecDestroy(Graph* graph) { return delete graph, SUCCESS; }
}
