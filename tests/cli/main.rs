//! End-to-end tests: the built program, run on files.

mod browser;
mod cluster;
#[cfg(feature = "editor")]
mod editor;
mod evidence;
mod explain;
mod explore;
mod export;
mod files;
mod formatting;
mod gpu;
mod init;
mod limits;
mod lint;
mod manual;
mod models;
mod relate;
mod reprinting;
mod scramble;
mod steps;
mod support;
mod transform;
mod traps;
mod usage;
mod verify;
