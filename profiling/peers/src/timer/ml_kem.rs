//! ML-KEM from AWS-LC, through contexts that are made once.

use std::ffi::c_int;
use std::ptr::null_mut;

use aws_lc_sys as lc;

use crate::Workload;

const LARGEST_CIPHERTEXT: usize = 1568;

struct Exchange {
    context: *mut lc::EVP_PKEY_CTX,
    ciphertext: [u8; LARGEST_CIPHERTEXT],
    ciphertext_size: usize,
    sent: [u8; 32],
    received: [u8; 32],
}

impl Exchange {
    fn new(nid: c_int) -> Self {
        // SAFETY: each pointer is checked before its use and freed once. The second context holds
        // its own reference to the key.
        let context = unsafe {
            lc::CRYPTO_library_init();
            let generator = lc::EVP_PKEY_CTX_new_id(lc::EVP_PKEY_KEM, null_mut());
            assert!(!generator.is_null());
            assert_eq!(lc::EVP_PKEY_CTX_kem_set_params(generator, nid), 1);
            assert_eq!(lc::EVP_PKEY_keygen_init(generator), 1);
            let mut key = null_mut();
            assert_eq!(lc::EVP_PKEY_keygen(generator, &mut key), 1);
            let context = lc::EVP_PKEY_CTX_new(key, null_mut());
            lc::EVP_PKEY_free(key);
            lc::EVP_PKEY_CTX_free(generator);
            context
        };
        assert!(!context.is_null());
        Self {
            context,
            ciphertext: [0; LARGEST_CIPHERTEXT],
            ciphertext_size: 0,
            sent: [0; 32],
            received: [0; 32],
        }
    }

    fn encapsulate(&mut self) {
        self.ciphertext_size = self.ciphertext.len();
        let mut key_size = self.sent.len();
        // SAFETY: the context is live, and each size is that of its buffer.
        let status = unsafe {
            lc::EVP_PKEY_encapsulate(
                self.context,
                self.ciphertext.as_mut_ptr(),
                &mut self.ciphertext_size,
                self.sent.as_mut_ptr(),
                &mut key_size,
            )
        };
        assert_eq!(status, 1);
    }

    fn decapsulate(&mut self) {
        let mut key_size = self.received.len();
        // SAFETY: the context is live, and no size exceeds its buffer.
        let status = unsafe {
            lc::EVP_PKEY_decapsulate(
                self.context,
                self.received.as_mut_ptr(),
                &mut key_size,
                self.ciphertext.as_ptr(),
                self.ciphertext_size,
            )
        };
        assert_eq!(status, 1);
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the context.
        unsafe { lc::EVP_PKEY_CTX_free(self.context) }
    }
}

pub struct Encapsulate(Exchange);

impl Encapsulate {
    pub fn new(nid: c_int) -> Self {
        Self(Exchange::new(nid))
    }
}

impl Workload for Encapsulate {
    fn run(&mut self) {
        self.0.encapsulate();
    }

    fn check(&mut self) -> bool {
        self.0.decapsulate();
        self.0.sent == self.0.received
    }
}

pub struct Decapsulate(Exchange);

impl Decapsulate {
    pub fn new(nid: c_int) -> Self {
        let mut exchange = Exchange::new(nid);
        exchange.encapsulate();
        Self(exchange)
    }
}

impl Workload for Decapsulate {
    fn run(&mut self) {
        self.0.decapsulate();
    }

    fn check(&mut self) -> bool {
        self.0.sent == self.0.received
    }
}
