//! One open device: its buffers, its kernels, and the errors that it reports.

use super::adapters::describe;
use super::{DeviceKind, wgsl};
use bytemuck::Pod;
use reglue_base::{Budget, Limit};
use std::sync::{Arc, OnceLock};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

/// The binding of the only buffer that kernels never write.
pub(super) const TABLES: u32 = 2;

/// What a search may take of a device.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The bytes of one shard.
    pub(super) shard: u64,
    /// The shards of the queue and the table together.
    pub(super) shards: usize,
    /// The bytes with which the records, the queue and the table each start.
    pub(super) start: u64,
    /// The states and transitions of one submission.
    pub(super) fuel: u32,
}

#[derive(Clone)]
pub(super) struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(super) kind: DeviceKind,
    pub(super) room: Room,
    /// The bytes of one binding, and the groups along one side of a dispatch.
    pub(super) binding: u64,
    pub(super) groups: u32,
    /// The first error. No result counts after it.
    failure: Arc<OnceLock<String>>,
}

/// A compiled entry point.
pub(super) struct Kernel {
    pipeline: ComputePipeline,
    layout: BindGroupLayout,
}

/// A kernel with its buffers.
pub(super) struct Bound {
    pipeline: ComputePipeline,
    buffers: BindGroup,
}

/// Buffers, each with its binding.
pub(super) type Bindings<'a> = [(u32, &'a Buffer)];

impl Gpu {
    pub(super) fn open(adapter: &wgpu::Adapter) -> Result<Self, String> {
        let (limits, kind) = (adapter.limits(), describe(adapter).kind);
        let request = wgpu::DeviceDescriptor {
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|cause| cause.to_string())?;
        let failure = Arc::new(OnceLock::new());
        let (error, loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |cause| drop(error.set(cause.to_string()))));
        device.set_device_lost_callback(move |_, cause| drop(loss.set(cause)));
        let binding =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
        let bindings = (limits.max_storage_buffers_per_shader_stage)
            .min(limits.max_buffers_and_acceleration_structures_per_shader_stage)
            .min(128);
        let shards = bindings.saturating_sub(wgsl::FIRST_SHARD) as usize;
        // A card starts with about as many records as its cache holds.
        let (start, fuel) =
            if kind == DeviceKind::Discrete { (32 << 20, 1 << 26) } else { (4 << 20, 1 << 22) };
        let room = Room { shard: binding, shards, start, fuel };
        let groups = limits.max_compute_workgroups_per_dimension.min(u16::MAX.into());
        Ok(Gpu { device, queue, kind, room, binding, groups, failure })
    }

    /// `count` buffers of `bytes` zeros each.
    pub(super) fn allocate(
        &self,
        count: usize,
        bytes: u64,
        budget: &Budget,
    ) -> Result<Vec<Buffer>, Limit> {
        if bytes > self.binding {
            let most = self.binding >> 20;
            return Err(Limit::Size(format!("this GPU binds at most {most} MiB in one buffer")));
        }
        if self.kind != DeviceKind::Discrete {
            budget.reserve(count as u64 * bytes)?;
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        (0..count).map(|_| self.create(bytes, usage | BufferUsages::INDIRECT)).collect()
    }

    /// One buffer of `bytes` zeros.
    pub(super) fn buffer(&self, bytes: u64, budget: &Budget) -> Result<Buffer, Limit> {
        Ok(self.allocate(1, bytes, budget)?.remove(0))
    }

    fn create(&self, size: u64, usage: BufferUsages) -> Result<Buffer, Limit> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let wanted = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.device.create_buffer(&wanted);
        match pollster::block_on(scope.pop()) {
            None => Ok(buffer),
            Some(_) => Err(Limit::Size("the GPU's memory is full".into())),
        }
    }

    /// The entry points `names` of `source`, for buffers like `bindings`.
    pub(super) fn compile<const N: usize>(
        &self,
        source: &str,
        names: [&str; N],
        bindings: &Bindings<'_>,
    ) -> Result<[Kernel; N], Limit> {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
        #[allow(unsafe_code)]
        // SAFETY: every loop in the shaders ends. Accesses to memory are still checked.
        let module = unsafe {
            let module = wgpu::ShaderModuleDescriptor { label: None, source };
            self.device.create_shader_module_trusted(module, checks)
        };
        let entry = |&(binding, _): &(u32, &Buffer)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: binding == TABLES },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries = &bindings.iter().map(entry).collect::<Vec<_>>();
        let layout = (self.device)
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layouts = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let kernels = names.map(|name| {
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&layouts),
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Kernel { pipeline, layout: layout.clone() }
        });
        self.check().map(|()| kernels)
    }

    pub(super) fn bind(&self, kernel: &Kernel, bindings: &Bindings<'_>) -> Bound {
        let entries: Vec<_> = (bindings.iter())
            .map(|&(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let group =
            wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
        Bound { pipeline: kernel.pipeline.clone(), buffers: self.device.create_bind_group(&group) }
    }

    /// Sets the start of `buffer`, before the next submission.
    pub(super) fn write<T: Pod>(&self, buffer: &Buffer, items: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }

    pub(super) fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Runs `commands` to their end.
    pub(super) fn run(&self, commands: CommandEncoder) -> Result<(), Limit> {
        let submission_index = self.queue.submit([commands.finish()]);
        self.check()?;
        let wait = wgpu::PollType::Wait { submission_index, timeout: None };
        self.device.poll(wait).map_err(failed)?;
        self.check()
    }

    /// Runs `commands`, and then lends `bytes` of `buffer` from `offset` to `take`.
    pub(super) fn read<T>(
        &self,
        mut commands: CommandEncoder,
        buffer: &Buffer,
        (offset, bytes): (u64, u64),
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Limit> {
        let copy = self.create(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        commands.copy_buffer_to_buffer(buffer, offset, &copy, 0, bytes);
        let (mapped, wait) = std::sync::mpsc::channel();
        commands.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| {
            let _ = mapped.send(outcome);
        });
        self.run(commands)?;
        wait.recv().map_err(failed)?.map_err(failed)?;
        Ok(take(&copy.get_mapped_range(..).map_err(failed)?))
    }

    fn check(&self) -> Result<(), Limit> {
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }
}

impl Bound {
    pub(super) fn select<'a, 'b>(
        &self,
        pass: &'a mut wgpu::ComputePass<'b>,
    ) -> &'a mut wgpu::ComputePass<'b> {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        pass
    }
}

pub(super) fn failed(cause: impl std::fmt::Display) -> Limit {
    Limit::Outage(format!("the GPU failed: {cause}"))
}
