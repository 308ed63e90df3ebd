//! The devices on which [`Engine::Gpu`](crate::explore::Engine::Gpu) can search.

use reglue_base::Result;
use reglue_explore::DeviceKind;
use serde::Serialize;
use std::fmt;

/// What this machine has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Devices {
    /// The most promising first. Searches use that one, or the one that `REGLUE_DEVICE` numbers.
    pub devices: Vec<Device>,
}

/// One device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Device {
    /// What its driver calls it.
    pub name: String,
    /// `discrete`, `integrated`, `other` or `software`.
    pub kind: &'static str,
    /// `Vulkan`, `Metal` or `Dx12`.
    pub interface: String,
    /// The name and version of its driver.
    pub driver: String,
}

/// Asks the drivers. Fails in a build without the feature `gpu`.
pub fn list() -> Result<Devices> {
    let devices = reglue_explore::devices()?.into_iter().map(|device| {
        let reglue_explore::Device { name, kind, interface, driver } = device;
        let kind = match kind {
            DeviceKind::Discrete => "discrete",
            DeviceKind::Integrated => "integrated",
            DeviceKind::Other => "other",
            DeviceKind::Software => "software",
        };
        Device { name, kind, interface, driver }
    });
    Ok(Devices { devices: devices.collect() })
}

impl fmt::Display for Devices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.devices.is_empty() {
            return f.write_str("no Vulkan, Metal or Direct3D 12 device");
        }
        for (number, Device { name, kind, interface, driver }) in self.devices.iter().enumerate() {
            writeln!(f, "{number}: {name} ({kind}, {interface}, {driver})")?;
        }
        Ok(())
    }
}
