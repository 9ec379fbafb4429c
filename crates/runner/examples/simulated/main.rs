//! Prints how accurate Driftbook is on a seeded simulation of a noisy machine. Its tests hold the targets.

mod bisecting;
mod measuring;

fn main() {
    measuring::print();
    println!();
    bisecting::print();
}
