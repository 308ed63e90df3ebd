//! End-to-end tests: the built program, run on files.

mod cluster;
mod evidence;
mod explore;
mod export;
mod gpu;
mod lint;
mod models;
mod relate;
mod steps;
mod support;
mod transform;
mod verify;
