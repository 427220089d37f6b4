//! CGWKV from the ibe crate: a chosen-ciphertext secure identity KEM on the curve BLS12-381.

use ibe::Derive;
use ibe::kem::cgw_kv::CGWKV;
use ibe::kem::{IBKEM, SharedSecret};
use rand::thread_rng;

use crate::Workload;

type Identity = <CGWKV as IBKEM>::Id;

/// The latest result of each step.
pub struct Scheme {
    serial: u64,
    master: (<CGWKV as IBKEM>::Pk, <CGWKV as IBKEM>::Sk),
    user_key: <CGWKV as IBKEM>::Usk,
    sent: (<CGWKV as IBKEM>::Ct, SharedSecret),
    received: Option<SharedSecret>,
}

fn identity(serial: u64) -> Identity {
    Identity::derive_str(&format!("device-{serial}@example.com"))
}

impl Scheme {
    fn new() -> Self {
        let master = CGWKV::setup(&mut thread_rng());
        Self {
            serial: 0,
            user_key: CGWKV::extract_usk(None, &master.1, &identity(0), &mut thread_rng()),
            sent: CGWKV::encaps(&master.0, &identity(0), &mut thread_rng()),
            received: None,
            master,
        }
    }

    pub fn setup(&mut self) {
        self.master = CGWKV::setup(&mut thread_rng());
    }

    pub fn extract(&mut self) {
        self.user_key = CGWKV::extract_usk(
            None,
            &self.master.1,
            &identity(self.serial),
            &mut thread_rng(),
        );
    }

    pub fn encapsulate(&mut self) {
        self.sent = CGWKV::encaps(&self.master.0, &identity(self.serial), &mut thread_rng());
    }

    pub fn decapsulate(&mut self) {
        self.received = CGWKV::decaps(None, &self.user_key, &self.sent.0).ok();
    }
}

/// Repeats one of the four steps.
pub struct Step {
    scheme: Scheme,
    step: fn(&mut Scheme),
}

impl Step {
    pub fn new(step: fn(&mut Scheme)) -> Self {
        Self {
            scheme: Scheme::new(),
            step,
        }
    }
}

impl Workload for Step {
    fn run(&mut self) {
        self.scheme.serial += 1;
        (self.step)(&mut self.scheme);
    }

    /// A whole exchange under the latest master key and identity.
    fn check(&mut self) -> bool {
        self.scheme.extract();
        self.scheme.encapsulate();
        self.scheme.decapsulate();
        self.scheme.received == Some(self.scheme.sent.1)
    }
}
