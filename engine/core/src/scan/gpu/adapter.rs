//! Finding and opening GPUs.

use crate::sort::Sort;
use std::cell::RefCell;
use std::rc::Rc;

use super::Gpu;
use super::batch::SharedBuffers;
use super::cache::Cache;
use super::context::GpuContext;
use super::plan::{GpuLimits, SHELF_BYTES};
use crate::{Error, Result};

/// What kind of device an adapter is, from the likely fastest to the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A card with its own memory.
    Discrete,
    /// Hardware of a kind that the platform does not tell, as in a browser.
    Unspecified,
    /// A GPU that shares the processor's memory.
    Integrated,
    /// The CPU, imitating a GPU.
    Software,
}

/// A GPU, or an imitation of one, as one interface (Vulkan, Metal, DX12, WebGPU) offers it.
#[derive(Debug)]
pub struct Adapter(wgpu::Adapter);

impl Adapter {
    /// Every adapter, the likely fastest first.
    pub async fn all() -> Vec<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let found = if cfg!(target_family = "wasm") {
            // A browser offers only one, and must be asked for its best.
            let power_preference = wgpu::PowerPreference::HighPerformance;
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            instance.request_adapter(&options).await.into_iter().collect()
        } else {
            instance.enumerate_adapters(wgpu::Backends::all()).await
        };
        let mut adapters: Vec<_> = found.into_iter().map(Self).collect();
        adapters.order_by_key(Self::kind);
        adapters
    }

    /// Each real GPU once, through the best one's interface, or else the best software adapter.
    pub async fn distinct() -> Vec<Self> {
        let mut all = Self::all().await.into_iter();
        let Some(best) = all.next() else { return Vec::new() };
        let interface = best.0.get_info().backend;
        let others =
            all.filter(|other| other.is_hardware() && other.0.get_info().backend == interface);
        [best].into_iter().chain(others).collect()
    }

    /// The adapters with these indices in [`all`](Self::all).
    ///
    /// # Errors
    /// If an index is out of range.
    pub async fn numbered(numbers: &[u32]) -> Result<Vec<Self>> {
        let all = Self::all().await;
        if let Some(absent) = numbers.iter().find(|&&number| number as usize >= all.len()) {
            let cause = format!("--gpus: there is no GPU {absent}; `interloci devices` lists them");
            return Err(Error::Usage(cause));
        }
        Ok((0..).zip(all).filter_map(|(at, one)| numbers.contains(&at).then_some(one)).collect())
    }

    /// The adapter's name and interface.
    pub fn name(&self) -> String {
        let info = self.0.get_info();
        let interface = match info.backend {
            wgpu::Backend::Vulkan => "Vulkan",
            wgpu::Backend::Metal => "Metal",
            wgpu::Backend::Dx12 => "DX12",
            wgpu::Backend::BrowserWebGpu => "WebGPU",
            other => other.to_str(),
        };
        let unnamed = if self.is_hardware() { "GPU" } else { "Software adapter" };
        format!("{} ({interface})", if info.name.is_empty() { unnamed } else { &info.name })
    }

    /// The kind of device.
    pub fn kind(&self) -> AdapterKind {
        match self.0.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::Other | wgpu::DeviceType::VirtualGpu => AdapterKind::Unspecified,
            wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
        }
    }

    /// Whether it is a real GPU.
    pub fn is_hardware(&self) -> bool {
        self.kind() != AdapterKind::Software
    }

    /// Opens the device and compiles the shaders.
    ///
    /// # Errors
    /// If the driver refuses.
    pub async fn open(&self, mut limits: GpuLimits) -> Result<Gpu> {
        let offered = self.0.limits();
        let largest = offered.max_storage_buffer_binding_size.min(offered.max_buffer_size);
        limits.binding_bytes = limits.binding_bytes.min(largest);
        // The device enforces the limit, so a buffer that is too large cannot pass unnoticed.
        let required_limits =
            wgpu::Limits { max_storage_buffer_binding_size: limits.binding_bytes, ..offered };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = (self.0.request_device(&descriptor).await)
            .map_err(|cause| Error::Device(format!("cannot open {}: {cause}", self.name())))?;
        Ok(Gpu {
            name: self.name(),
            context: GpuContext::new(device, queue),
            limits,
            // About 100 ms on a slow device of the kind: Windows resets a driver after 2 s.
            submission_work: match self.kind() {
                AdapterKind::Discrete => 1 << 38,
                AdapterKind::Unspecified | AdapterKind::Integrated => 1 << 35,
                AdapterKind::Software => 1 << 31,
            },
            pages: RefCell::new(Cache::new(SHELF_BYTES)),
            // No interface tells how much memory there is, so this much is asked of any card.
            strips: RefCell::new(Cache::new(match self.kind() {
                AdapterKind::Discrete => 512 << 20,
                _ => 128 << 20,
            })),
            scans: Rc::default(),
            scratch: RefCell::new(SharedBuffers::new(limits)),
        })
    }
}
