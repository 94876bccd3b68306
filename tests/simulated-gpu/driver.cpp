// The CUDA driver's interface, over one simulated GPU. Work is done as it is asked for, whatever its stream.
// New memory holds NaN, and each allocation ends at a page that may not be touched.
//
// These variables make it a stand-in for other machines:
//   CUDA_VISIBLE_DEVICES  its GPUs, as numbers; or MIG instances as MIG-number, of which CUDA shows only the first
//   SIMULATED_DRIVER      its CUDA version, as 12040; or `stub` for the toolkit's stub
//   SIMULATED_MAJOR       the major compute capability
//   SIMULATED_OPAQUE      the host cannot reach device memory, as on a real GPU, which makes each launch slow

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <sstream>
#include <string>

#include "threads.h"

namespace {

enum Result { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, STUB_LIBRARY = 34, INVALID_IMAGE = 200, NOT_FOUND = 500, LAUNCH_FAILED = 719 };

constexpr unsigned MOST_THREADS = 1024, MOST_SHARED_BYTES = 227 << 10, ALIGNMENT = 16;

using Graph = std::vector<std::function<void()>>;

struct Module { void* library; int file; };

Graph* captured;
// As on a GPU, a failed kernel fails all that follows.
Result outcome = SUCCESS;

struct Mapping { char* start; size_t open; bool is_pinned; int file; };
std::map<void*, Mapping> mappings;
// CUDA may read the source of a copy from pageable memory until the stream is waited for.
bool is_reading_pageable;

int setting(const char* name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

bool is_mig() { return getenv("CUDA_VISIBLE_DEVICES") && strstr(getenv("CUDA_VISIBLE_DEVICES"), "MIG-"); }

std::vector<int> visible() {
  std::vector<int> numbers;
  std::istringstream list(getenv("CUDA_VISIBLE_DEVICES") ? getenv("CUDA_VISIBLE_DEVICES") : "0");
  for (std::string name; std::getline(list, name, ',');) numbers.push_back(std::stoi(name.substr(is_mig() ? 4 : 0)));
  if (is_mig()) numbers.resize(1);
  return numbers;
}

// Memory that has a file is there only while the GPU works. Otherwise its addresses are reserved, and no more.
void show(const Mapping& mapping, bool is_there) {
  if (mapping.file < 0) return;
  if (is_there) mmap(mapping.start, mapping.open, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_SHARED, mapping.file, 0);
  else mmap(mapping.start, mapping.open, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

Result issue(std::function<void()> work) {
  if (is_reading_pageable) outcome = INVALID_VALUE;
  if (captured) return captured->push_back(work), outcome;
  for (const auto& [address, mapping] : mappings) show(mapping, true);
  if (outcome == SUCCESS) work();
  for (const auto& [address, mapping] : mappings) show(mapping, false);
  return outcome;
}

Result allocate(void** address, size_t bytes, bool is_pinned) {
  const size_t page = getpagesize(), used = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, open = (used + page - 1) / page * page;
  char* const start = (char*)mmap(nullptr, open + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Mapping mapping{start, open, is_pinned, !is_pinned && getenv("SIMULATED_OPAQUE") ? memfd_create("device", MFD_CLOEXEC) : -1};
  if (start == MAP_FAILED || (mapping.file >= 0 && ftruncate(mapping.file, open) != 0)) return OUT_OF_MEMORY;
  show(mapping, true), memset(start, 0xff, open), show(mapping, false);
  mprotect(start + open, page, PROT_NONE);
  return mappings[*address = start + open - used] = mapping, SUCCESS;
}

Result release(void* address) {
  const Mapping mapping = mappings.extract(address).mapped();
  return close(mapping.file), munmap(mapping.start, mapping.open + getpagesize()), SUCCESS;
}

bool is_pinned(const void* address) {
  return std::any_of(mappings.begin(), mappings.end(), [=](const auto& entry) {
    return entry.second.is_pinned && entry.second.start <= address && address <= entry.second.start + entry.second.open;
  });
}

Result copy(void* to, const void* from, size_t bytes) { return issue([=] { memcpy(to, from, bytes); }); }

void run(const Kernel* kernel, Index grid, Index block, unsigned shared_bytes, std::vector<std::string> arguments) {
  static char* const shared_end = [] { void* start; return allocate(&start, MOST_SHARED_BYTES, true), (char*)start + MOST_SHARED_BYTES; }();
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
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventSynchronize)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuStreamWaitEvent)
DOES_NOTHING(cuStreamDestroy_v2)

#define MAKES_A_HANDLE(name) Result name(void** handle) { return *handle = &outcome, SUCCESS; }
MAKES_A_HANDLE(cuDevicePrimaryCtxRetain)
MAKES_A_HANDLE(cuEventCreate)
MAKES_A_HANDLE(cuStreamCreateWithPriority)

Result cuGetErrorName(Result, const char** name) { return *name = "simulated", SUCCESS; }
Result cuGetErrorString(Result result, const char** text) {
  return *text = result == LAUNCH_FAILED ? "threads that part ways at a barrier or a shuffle" : "a bad request", SUCCESS;
}

// For a stand-in of MPI to ask.
bool simulated_gpu_is_current;

Result cuInit() { return setting("SIMULATED_DRIVER", 1) == 0 ? STUB_LIBRARY : SUCCESS; }
Result cuCtxSetCurrent() { return simulated_gpu_is_current = true, SUCCESS; }
Result cuStreamSynchronize() { return is_reading_pageable = false, outcome; }
Result cuDriverGetVersion(int* version) { return *version = setting("SIMULATED_DRIVER", 13000), cuInit(); }
Result cuDeviceGetCount(int* count) { return *count = visible().size(), SUCCESS; }
Result cuDeviceGet(int* device, int ordinal) { return *device = visible().at(ordinal), SUCCESS; }
Result cuDeviceGetName(char* name) { return strcpy(name, "simulated GPU"), SUCCESS; }
Result cuDeviceGetUuid_v2(char* uuid, int device) { return memset(uuid, device, 16), SUCCESS; }
Result cuDeviceGetPCIBusId(char* id, int room, int device) { return snprintf(id, room, "0000:%02x:00.0", is_mig() ? 0 : device), SUCCESS; }
Result cuCtxGetStreamPriorityRange(int* lowest, int* highest) { return *lowest = *highest = 0, SUCCESS; }
Result cuMemGetInfo_v2(size_t* free, size_t* total) { return *free = *total = size_t(8) << 30, SUCCESS; }

// With one multiprocessor, small meshes get the tiles and spans of large ones.
Result cuDeviceGetAttribute(int* value, int attribute) {
  enum { MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76, SHARED_BYTES = 97 };
  static const std::map<int, int> values = {{MULTIPROCESSORS, 1}, {MAJOR, setting("SIMULATED_MAJOR", 9)}, {MINOR, 0}, {SHARED_BYTES, MOST_SHARED_BYTES}};
  return values.count(attribute) ? (*value = values.at(attribute), SUCCESS) : INVALID_VALUE;
}

Result cuFuncGetAttribute(int* value, int attribute) {
  enum { THREADS = 0, REGISTERS = 4 };
  return *value = attribute == THREADS ? MOST_THREADS : 64, attribute == THREADS || attribute == REGISTERS ? SUCCESS : INVALID_VALUE;
}

Result cuMemAlloc_v2(void** address, size_t bytes) { return allocate(address, bytes, false); }
Result cuMemHostAlloc(void** address, size_t bytes) { return allocate(address, bytes, true); }
Result cuMemFree_v2(void* address) { return release(address); }
Result cuMemFreeHost(void* address) { return release(address); }
Result cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes), is_reading_pageable = !is_pinned(from), outcome; }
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

struct LaunchConfig { Index grid, block; unsigned shared_bytes; };

Result cuLaunchKernelEx(const LaunchConfig* config, const Kernel* kernel, char** parameters) {
  const LaunchConfig launch = *config;
  const auto [x, y, z] = launch.block;
  if (launch.grid.x == 0 || launch.grid.y * launch.grid.z != 1 || x * y * z > MOST_THREADS || launch.shared_bytes > MOST_SHARED_BYTES) return INVALID_VALUE;
  std::vector<std::string> arguments;
  for (const unsigned* size = kernel->sizes; *size; size++) arguments.emplace_back(*parameters++, *size);
  return issue([=] { run(kernel, launch.grid, launch.block, launch.shared_bytes, arguments); });
}

Result cuStreamBeginCapture_v2() { return captured = new Graph, SUCCESS; }
Result cuStreamEndCapture(void*, Graph** graph) { return *graph = captured, captured = nullptr, SUCCESS; }
Result cuGraphInstantiateWithFlags(Graph** executable, Graph* graph) { return *executable = new Graph(*graph), SUCCESS; }
Result cuGraphLaunch(Graph* graph) { return std::for_each(graph->begin(), graph->end(), issue), outcome; }
Result cuGraphDestroy(Graph* graph) { return delete graph, SUCCESS; }
Result cuGraphExecDestroy(Graph* graph) { return delete graph, SUCCESS; }
}
