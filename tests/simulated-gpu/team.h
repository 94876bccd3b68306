// What the simulated driver and the kernels that it loads know of each other.

struct Index { unsigned x, y, z; };

// The thread that is running, and the means by which it meets the others of its team.
struct Team {
  Index thread, block, block_size, grid_size;
  char* shared_memory;
  // Waits for the whole warp, and returns what each of its 32 threads has brought.
  const unsigned long long* (*meet_warp)(unsigned long long value, int site);
  // Waits for the whole team, and returns whether any thread has brought true.
  bool (*meet_team)(bool value, int site);
  // An asynchronous copy leaves NaN at its target until its group is awaited.
  void (*start_copy)(void* to, const void* from, unsigned bytes);
  void (*end_copy_group)();
  void (*await_copies)(unsigned pending_groups);
};

struct Kernel {
  void (*call)(Team* team, void** arguments);
  // The size of each parameter, and then 0.
  const unsigned* sizes;
};
