//! The CUDA driver's objects, each freed when dropped.

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::ops::Range;

use bytemuck::Pod;
use cudarc::driver::result::{self as cuda, DriverError};
use cudarc::driver::sys::{self, CUfunction_attribute_enum as Attribute};

use crate::error::Error;
use crate::parallel::Waiting;

const OUTBOX_BYTES: usize = 1 << 16;

pub type Outcome<T = ()> = Result<T, DriverError>;

pub fn failure(why: DriverError) -> Error {
    let text = |text: Outcome<&std::ffi::CStr>| {
        text.map(|text| text.to_string_lossy().into_owned()).unwrap_or_default()
    };
    Error::run(format!("CUDA reports {} ({})", text(why.error_string()), text(why.error_name())))
}

/// Memory that kernels can address: on the device, or pinned on the host.
pub struct Buffer {
    pub address: u64,
    pub bytes: usize,
    pub on_host: bool,
}

impl Buffer {
    /// Uninitialised.
    pub fn on_device(bytes: usize) -> Outcome<Self> {
        // SAFETY: nothing reads the memory before a kernel or a copy has written it.
        Ok(Self { address: unsafe { cuda::malloc_sync(bytes.max(8)) }?, bytes, on_host: false })
    }

    /// Uninitialised. With unified addressing, the host and the device use one address for it.
    pub fn pinned(bytes: usize) -> Outcome<Self> {
        // SAFETY: as above.
        let address = unsafe { cuda::malloc_host(bytes.max(8), sys::CU_MEMHOSTALLOC_DEVICEMAP) }?;
        Ok(Self { address: address as u64, bytes, on_host: true })
    }

    /// The address of an 8-byte value, after checking that `count` of them fit there.
    pub fn at(&self, offset: usize, count: usize) -> u64 {
        assert!(8 * (offset + count) <= self.bytes, "a copy reaches past its array");
        self.address + 8 * offset as u64
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the address came from the matching allocator, and freeing waits for the device.
        unsafe {
            if self.on_host {
                cuda::free_host(self.address as *mut c_void)
            } else {
                cuda::free_sync(self.address)
            }
        }
        .ok();
    }
}

/// Pinned values, which a stream fills without the host waiting.
pub struct Pinned(Buffer);

impl Pinned {
    pub fn new(capacity: usize) -> Outcome<Self> {
        let memory = Buffer::pinned(8 * capacity)?;
        // SAFETY: it is the host's own, and this long.
        unsafe { (memory.address as *mut f64).write_bytes(0, capacity) };
        Ok(Self(memory))
    }

    /// The first so many. Its owner waits for any [`Stream::send`] before it calls this.
    pub(in crate::backend) fn values<T: Pod>(&self, count: usize) -> &[T] {
        // SAFETY: `at` checks the length. All of it has been written, and no copy is under way.
        bytemuck::cast_slice(unsafe { std::slice::from_raw_parts(self.0.at(0, count) as *const u64, count) })
    }
}

pub struct Module(sys::CUmodule);

impl Module {
    pub fn load(cubin: &[u8]) -> Outcome<Self> {
        // SAFETY: the bytes are a whole cubin or zero-terminated PTX, from NVRTC or checked against their hash.
        unsafe { cuda::module::load_data(cubin.as_ptr().cast()) }.map(Self)
    }

    /// The function lives as long as the module.
    pub fn function(&self, name: &str, most_shared_bytes: usize, starts_early: bool) -> Outcome<Function> {
        // SAFETY: the module is loaded, and the function comes from it.
        unsafe {
            let handle = cuda::module::get_function(self.0, CString::new(name).expect("a plain name"))?;
            let attribute =
                |which| cuda::function::get_function_attribute(handle, which).map(|value| value as usize);
            let dynamic_limit = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            cuda::function::set_function_attribute(handle, dynamic_limit, most_shared_bytes as i32)?;
            Ok(Function {
                handle,
                most_threads: attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
                registers: attribute(Attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
                starts_early,
            })
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the backend waits for its streams before it drops its modules.
        unsafe { cuda::module::unload(self.0) }.ok();
    }
}

#[derive(Clone, Copy)]
pub struct Function {
    handle: sys::CUfunction,
    pub most_threads: usize,
    pub registers: usize,
    /// Whether it may start before the kernel ahead of it ends, since it calls `await_earlier_kernel` of ptx.cu.
    starts_early: bool,
}

/// So many teams of so many threads.
#[derive(Clone, Copy)]
pub struct Grid {
    pub teams: usize,
    pub threads: [usize; 3],
    pub shared_bytes: usize,
}

impl Grid {
    /// At least `threads` threads, in teams of a plain size.
    pub fn covering(threads: usize) -> Self {
        Self { teams: threads.div_ceil(256), threads: [256, 1, 1], shared_bytes: 0 }
    }
}

/// Marks a stream's progress.
pub struct Event(sys::CUevent);

impl Event {
    pub fn new() -> Outcome<Self> {
        cuda::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING).map(Self)
    }

    pub fn wait(&self) -> Outcome {
        let _waiting = Waiting::for_gpu();
        // SAFETY: the event is alive.
        unsafe { cuda::event::synchronize(self.0) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: it was made in `new`; the driver lets one that is pending complete.
        unsafe { cuda::event::destroy(self.0) }.ok();
    }
}

pub struct Stream {
    handle: sys::CUstream,
    /// For another stream to wait on.
    event: Event,
    /// Where short uploads wait for their turn, and how many of its bytes they have taken since the stream was last idle.
    outbox: Buffer,
    outbox_used: Cell<usize>,
}

impl Stream {
    /// The kernels of an `urgent` stream start ahead of those waiting in others.
    pub fn new(urgent: bool) -> Outcome<Self> {
        let (lowest, highest) = cuda::stream::get_priority_range()?;
        let priority = if urgent { highest } else { lowest };
        Ok(Self {
            handle: cuda::stream::create_with_priority(cuda::stream::StreamKind::NonBlocking, priority)?,
            event: Event::new()?,
            outbox: Buffer::pinned(OUTBOX_BYTES)?,
            outbox_used: Cell::new(0),
        })
    }

    pub fn synchronize(&self) -> Outcome {
        let _waiting = Waiting::for_gpu();
        self.outbox_used.set(0);
        // SAFETY: the stream is alive, here and in the methods below.
        unsafe { cuda::stream::synchronize(self.handle) }
    }

    /// Later work here starts after the work that `other` has been given so far.
    pub fn follow(&self, other: &Self) -> Outcome {
        other.record(&other.event).and_then(|()| self.follow_event(&other.event))
    }

    /// What this stream is given next waits for the event, as it was last recorded.
    pub fn follow_event(&self, event: &Event) -> Outcome {
        // SAFETY: as above.
        unsafe {
            cuda::stream::wait_event(self.handle, event.0, sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT)
        }
    }

    pub fn fill(&self, memory: &Buffer, byte: u8) -> Outcome {
        // SAFETY: the memory is this long.
        unsafe { cuda::memset_d8_async(memory.address, byte, memory.bytes, self.handle) }
    }

    /// Sets a range of 8-byte values to 0.
    pub fn clear(&self, memory: &Buffer, values: Range<usize>) -> Outcome {
        if values.is_empty() {
            return Ok(());
        }
        // SAFETY: `at` checks that the memory holds the range.
        unsafe {
            cuda::memset_d8_async(memory.at(values.start, values.len()), 0, 8 * values.len(), self.handle)
        }
    }

    /// Fills the 8-byte values from `offset` on with NaN.
    pub fn poison(&self, memory: &Buffer, offset: usize) -> Outcome {
        // SAFETY: `at` checks that the memory reaches the offset.
        unsafe { cuda::memset_d8_async(memory.at(offset, 0), 0xff, memory.bytes - 8 * offset, self.handle) }
    }

    /// `offset` counts 8-byte values, here and in `download`. CUDA may read pageable memory at any time until the copy
    /// has ended. So a long upload is waited for, and a short one, which must not hold the host up, is copied first.
    pub fn upload<T: Pod>(&self, memory: &Buffer, offset: usize, values: &[T]) -> Outcome {
        let (bytes, words): (&[u8], _) = (bytemuck::cast_slice(values), size_of_val(values).div_ceil(8));
        let address = memory.at(offset, words);
        if 8 * words > OUTBOX_BYTES - self.outbox_used.get() {
            // SAFETY: the values fit, and stay borrowed until the copy has ended.
            unsafe { cuda::memcpy_htod_async(address, bytes, self.handle) }?;
            return self.synchronize();
        }
        let place = self.outbox.at(self.outbox_used.get() / 8, words) as *mut u8;
        self.outbox_used.update(|used| used + 8 * words);
        // SAFETY: both hold the values, and this part of the outbox is not used again before the stream has been idle.
        unsafe {
            let waiting = std::slice::from_raw_parts_mut(place, bytes.len());
            waiting.copy_from_slice(bytes);
            cuda::memcpy_htod_async(address, waiting, self.handle)
        }
    }

    /// A new array on the device.
    pub fn uploaded<T: Pod>(&self, values: &[T]) -> Outcome<Buffer> {
        let memory = Buffer::on_device(size_of_val(values).next_multiple_of(8))?;
        self.upload(&memory, 0, values).map(|()| memory)
    }

    pub fn download<T: Pod>(&self, memory: &Buffer, offset: usize, values: &mut [T]) -> Outcome {
        let address = memory.at(offset, size_of_val(values).div_ceil(8));
        // SAFETY: the values fit, and stay borrowed until the copy has ended.
        unsafe { cuda::memcpy_dtoh_async(values, address, self.handle) }?;
        self.synchronize()
    }

    /// Starts a copy of a buffer's first 8-byte values to a range on the host.
    pub fn send(&self, from: &Buffer, to: &mut Pinned, range: Range<usize>) -> Outcome {
        self.send_from(from, 0, to, range)
    }

    /// The same for those from `offset` on.
    pub fn send_from(&self, from: &Buffer, offset: usize, to: &mut Pinned, range: Range<usize>) -> Outcome {
        let (from, to) = (from.at(offset, range.len()), to.0.at(range.start, range.len()) as *mut c_void);
        // SAFETY: `at` checks both ranges, and freeing pinned memory waits for the device.
        unsafe { sys::cuMemcpyDtoHAsync_v2(to, from, 8 * range.len(), self.handle) }.result()
    }

    /// Marks the work so far.
    pub fn record(&self, event: &Event) -> Outcome {
        // SAFETY: the stream and the event are alive.
        unsafe { cuda::event::record(event.0, self.handle) }
    }

    /// Starts a copy of a range of 8-byte values between the device and the host, to the same place there.
    pub fn copy_values(&self, from: &Buffer, to: &Buffer, values: Range<usize>) -> Outcome {
        if values.is_empty() {
            return Ok(());
        }
        let ([source, target], bytes) =
            ([from, to].map(|memory| memory.at(values.start, values.len())), 8 * values.len());
        // SAFETY: `at` checks both ranges, and freeing either memory waits for the device.
        unsafe {
            match to.on_host {
                true => sys::cuMemcpyDtoHAsync_v2(target as *mut c_void, source, bytes, self.handle),
                false => sys::cuMemcpyHtoDAsync_v2(target, source as *const c_void, bytes, self.handle),
            }
        }
        .result()
    }

    pub fn copy(&self, from: &Buffer, to: &Buffer) -> Outcome {
        // SAFETY: both are at least this long.
        unsafe { cuda::memcpy_dtod_async(to.address, from.address, from.bytes.min(to.bytes), self.handle) }
    }

    /// Launches a kernel whose parameters are a structure and then 8-byte values.
    ///
    /// # Safety
    /// The parameters are what the kernel declares, and it stays within the arrays they point to.
    pub unsafe fn launch<T: Pod>(
        &self,
        function: Function,
        grid: Grid,
        first: &T,
        rest: &[&[u64]],
    ) -> Outcome {
        /// As many as CUDA's 4 kB of parameters hold.
        const MOST_PARAMETERS: usize = 480;
        if grid.teams == 0 {
            return Ok(());
        }
        let mut parameters = [std::ptr::from_ref(first).cast_mut().cast::<c_void>(); MOST_PARAMETERS];
        for (i, value) in rest.iter().copied().flatten().enumerate() {
            parameters[1 + i] = std::ptr::from_ref(value).cast_mut().cast();
        }
        let mut early_start = sys::CUlaunchAttribute {
            id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let [x, y, z] = grid.threads.map(|count| count as u32);
        let config = sys::CUlaunchConfig {
            gridDimX: grid.teams as u32,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: x,
            blockDimY: y,
            blockDimZ: z,
            sharedMemBytes: grid.shared_bytes as u32,
            hStream: self.handle,
            attrs: &mut early_start,
            numAttrs: function.starts_early.into(),
        };
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        unsafe {
            sys::cuLaunchKernelEx(&config, function.handle, parameters.as_mut_ptr(), std::ptr::null_mut())
        }
        .result()
    }

    /// Turns the launches that `work` makes on this stream into a graph, without running them.
    pub fn capture(&self, work: impl FnOnce() -> Outcome) -> Outcome<Graph> {
        // SAFETY: the capture begins and ends here, and its graph is destroyed once instantiated.
        unsafe {
            cuda::stream::begin_capture(
                self.handle,
                sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
            )?;
            let worked = work();
            let graph = cuda::stream::end_capture(self.handle)?;
            let mut executable = std::ptr::null_mut();
            let made =
                worked.and_then(|()| sys::cuGraphInstantiateWithFlags(&mut executable, graph, 0).result());
            cuda::graph::destroy(graph)?;
            made.map(|()| Graph(executable))
        }
    }

    pub fn replay(&self, graph: &Graph) -> Outcome {
        // SAFETY: the backend keeps the graph's kernels and arrays for as long as the graph.
        unsafe { cuda::graph::launch(graph.0, self.handle) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.synchronize().ok();
        // SAFETY: it was made in `new`, and is idle.
        unsafe { cuda::stream::destroy(self.handle) }.ok();
    }
}

pub struct Graph(sys::CUgraphExec);

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: it was instantiated by `capture`; the driver lets a running graph finish.
        unsafe { cuda::graph::exec_destroy(self.0) }.ok();
    }
}
