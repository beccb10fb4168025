//! A device and its queue: buffers, dispatches, and reading back.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use futures_channel::oneshot;
use wgpu::{Buffer, BufferDescriptor, BufferSize, BufferUsages, CommandEncoder};

use super::layout::Shape;
use super::passes::{Dispatch, Pass};
use crate::scan::snp::Snp;
use crate::study::GenotypeSource;
use crate::{Error, Result};

/// Any device can bind uniforms at the multiples of this.
const UNIFORM_STEP: usize = 256;

pub struct GpuContext {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    /// Each pass's pipeline, compiled when it is first needed.
    pipelines: RefCell<HashMap<Pass, wgpu::ComputePipeline>>,
    /// The workgroups that the device has finished, and those that it has been given.
    finished: Buffer,
    dispatched: Cell<u32>,
    fault: Arc<OnceLock<String>>,
    #[cfg(not(target_family = "wasm"))]
    pub poller: super::poller::Poller,
}

impl GpuContext {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(on_error.set(error.to_string()))
        }));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.set(format!("the device was lost {why}").trim().to_owned()))
        });
        Self {
            pipelines: RefCell::default(),
            finished: buffer(&device, 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            dispatched: Cell::new(0),
            fault,
            #[cfg(not(target_family = "wasm"))]
            poller: super::poller::Poller::start(device.clone(), queue.clone()),
            device,
            queue,
        }
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.get().map(String::as_str)
    }

    /// Marks the device as failed, and gives the first cause as an error.
    pub fn fail(&self, cause: &str) -> Error {
        Error::Device(self.fault.get_or_init(|| cause.to_owned()).clone())
    }

    /// A storage buffer of zeros.
    pub fn zeroed(&self, bytes: u64) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        buffer(&self.device, bytes, usage)
    }

    /// A storage buffer that holds `items`.
    pub fn upload<T: Pod>(&self, items: &[T]) -> Buffer {
        self.filled(bytemuck::cast_slice(items), BufferUsages::STORAGE)
    }

    /// A storage buffer of each SNP's low plane and then its high plane, of `words` words each.
    pub fn upload_calls(&self, snps: &[Snp], words: usize, source: &dyn GenotypeSource) -> Buffer {
        let size = (16 * words * snps.len()) as u64;
        let buffer = buffer(&self.device, size, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        // A device that refuses has reported a fault.
        if let Some(mut view) =
            BufferSize::new(size).and_then(|size| self.queue.write_buffer_with(&buffer, 0, size))
        {
            let calls = snps.iter().map(|snp| source.calls(snp.variant));
            for (at, plane) in calls.flat_map(|calls| [calls.low, calls.high]).enumerate() {
                view.slice(8 * words * at..8 * words * (at + 1))
                    .copy_from_slice(bytemuck::cast_slice(plane));
            }
        }
        buffer
    }

    fn filled(&self, bytes: &[u8], usage: BufferUsages) -> Buffer {
        let buffer = buffer(&self.device, bytes.len() as u64, usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// Adds the dispatches. The encoder must be submitted before any other is given some.
    fn encode(&self, encoder: &mut CommandEncoder, dispatches: &[Dispatch]) {
        let mut shapes = vec![0; UNIFORM_STEP * dispatches.len()];
        for (place, dispatch) in shapes.chunks_mut(UNIFORM_STEP).zip(dispatches) {
            place[..size_of::<Shape>()].copy_from_slice(bytemuck::bytes_of(&dispatch.shape));
        }
        let shapes = self.filled(&shapes, BufferUsages::UNIFORM);
        let mut pipelines = self.pipelines.borrow_mut();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (offset, dispatch) in (0..).step_by(UNIFORM_STEP).zip(dispatches) {
            let size = BufferSize::new(size_of::<Shape>() as u64);
            let shape = wgpu::BufferBinding { buffer: &shapes, offset, size };
            let others = [&self.finished].into_iter().chain(dispatch.buffers.iter().copied());
            let bound = [shape].into_iter().chain(others.map(Buffer::as_entire_buffer_binding));
            let entries: Vec<_> = (0..)
                .zip(bound.map(wgpu::BindingResource::Buffer))
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            let compile = || dispatch.pass.compile(&self.device);
            let pipeline = pipelines.entry(dispatch.pass).or_insert_with(compile);
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            });
            let [x, y, z] = dispatch.pass.workgroups(&dispatch.shape);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(x, y, z);
            self.dispatched.set(self.dispatched.get().wrapping_add(x * y * z));
        }
    }

    pub fn submit(&self, dispatches: &[Dispatch]) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.encode(&mut encoder, dispatches);
        self.queue.submit([encoder.finish()]);
    }

    /// Zeroes the first word of `output`, submits, and gives the words that it then holds. Fails
    /// unless every workgroup submitted so far ran to its end.
    pub async fn submit_and_read(
        &self,
        dispatches: &[Dispatch<'_>],
        output: &Buffer,
    ) -> Result<Vec<u32>> {
        let size = output.size();
        let staging =
            buffer(&self.device, size + 4, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(output, 0, Some(4));
        self.encode(&mut encoder, dispatches);
        encoder.copy_buffer_to_buffer(output, 0, &staging, 0, size);
        encoder.copy_buffer_to_buffer(&self.finished, 0, &staging, size, 4);
        let _submission = self.queue.submit([encoder.finish()]);
        let dispatched = self.dispatched.get();

        let (sender, mapped) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        #[cfg(not(target_family = "wasm"))]
        if !self.poller.wait_for(_submission).await {
            return Err(self.fail("the device stopped answering"));
        }
        let view =
            mapped.await.ok().and_then(Result::ok).and_then(|()| staging.get_mapped_range(..).ok());
        let view = view.ok_or_else(|| self.fail("its results could not be read"))?;
        let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&view);
        drop(view);
        // A browser would keep the memory until its next collection of garbage.
        staging.destroy();
        if words.pop() != Some(dispatched) || self.fault().is_some() {
            return Err(self.fail("a dispatch did not complete"));
        }
        Ok(words)
    }
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}
