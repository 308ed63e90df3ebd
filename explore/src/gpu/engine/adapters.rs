//! Finds the devices, and picks one. Nothing is loaded before the first call.

use super::device::Gpu;
use super::{Device, DeviceKind};
use reglue_base::Diagnostic;
use std::sync::OnceLock;
use wgpu::{Adapter, Backends, DeviceType};

/// Names a device by its place in the list.
const CHOICE: &str = "REGLUE_DEVICE";

/// The devices that can run the kernels, the most promising first.
fn adapters() -> &'static [Adapter] {
    static ADAPTERS: OnceLock<Vec<Adapter>> = OnceLock::new();
    ADAPTERS.get_or_init(|| {
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: Backends::PRIMARY,
            // The kernels keep the size of each indirect dispatch within the limits themselves.
            flags: wgpu::InstanceFlags::empty(),
            // Beyond its budget a driver would page the table out, rather than refuse it.
            memory_budget_thresholds: wgpu::MemoryBudgetThresholds {
                for_resource_creation: Some(95),
                for_device_loss: None,
            },
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::PRIMARY));
        let needed =
            wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
        adapters.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(needed));
        adapters.sort_by_key(|adapter| describe(adapter).kind);
        adapters
    })
}

pub(super) fn describe(adapter: &Adapter) -> Device {
    let about = adapter.get_info();
    let kind = match about.device_type {
        DeviceType::DiscreteGpu => DeviceKind::Discrete,
        DeviceType::IntegratedGpu => DeviceKind::Integrated,
        DeviceType::VirtualGpu | DeviceType::Other => DeviceKind::Other,
        DeviceType::Cpu => DeviceKind::Software,
    };
    let driver = format!("{} {}", about.driver, about.driver_info).trim().to_owned();
    Device { name: about.name, kind, interface: format!("{:?}", about.backend), driver }
}

pub(crate) fn devices() -> reglue_base::Result<Vec<Device>> {
    Ok(adapters().iter().map(describe).collect())
}

/// The device that searches use.
pub(super) fn chosen() -> Result<&'static Adapter, Diagnostic> {
    let Some(first) = adapters().first() else {
        return Err(Diagnostic::error("there is no Vulkan, Metal or Direct3D 12 device").help(
            "install the graphics card's driver and, on Linux, the Vulkan loader (libvulkan1); \
            without a card, Mesa's software device (mesa-vulkan-drivers) runs the same kernels slowly",
        ));
    };
    let Some(choice) = std::env::var_os(CHOICE) else { return Ok(first) };
    let choice = choice.to_string_lossy();
    choice.trim().parse().ok().and_then(|place: usize| adapters().get(place)).ok_or_else(|| {
        Diagnostic::error(format!("{CHOICE} is `{choice}`, and no device has that number"))
            .help("`reglue devices` lists them")
    })
}

/// The chosen device, opened once for the process.
pub(super) fn open() -> Result<&'static Gpu, Diagnostic> {
    static OPEN: OnceLock<Result<Gpu, String>> = OnceLock::new();
    let adapter = chosen()?;
    OPEN.get_or_init(|| Gpu::open(adapter)).as_ref().map_err(|cause| {
        Diagnostic::error(format!("cannot open {}: {cause}", describe(adapter).name))
    })
}
