//! Falcon-1024 from the AVX2 sources in pqcrypto-falcon. The crate's own signing call rebuilds the
//! tree every time, so `SignTree` calls the C functions that keep it.

use std::ffi::{c_int, c_uint};

use pqcrypto_falcon::falcon1024;
use rand::RngCore;

use crate::{Message, Workload};

const LOG_N: c_uint = 10;
const N: usize = 1 << LOG_N;
const NONCE_SIZE: usize = 40;

// The sizes that the C headers ask for. Key generation and verification need less scratch space.
const EXPANDED_KEY_SIZE: usize = (8 * LOG_N as usize + 40) * N;
const SCRATCH_SIZE: usize = 48 * N;

/// Starts on a cache line, so that no vector load is split.
#[repr(C, align(64))]
struct Aligned<const SIZE: usize>([u8; SIZE]);

type ExpandedKey = Aligned<EXPANDED_KEY_SIZE>;
type Scratch = Aligned<SCRATCH_SIZE>;
type Small = [i8; N];

/// `shake256incctx` of pqcrypto-internals.
#[repr(C)]
struct Shake([u64; 26]);

// With `LOG_N` as their degree, these touch only what their references cover.
unsafe extern "C" {
    fn shake256_inc_init(state: &mut Shake);
    fn shake256_inc_absorb(state: &mut Shake, input: *const u8, size: usize);
    fn shake256_inc_finalize(state: &mut Shake);
    fn shake256_inc_squeeze(output: *mut u8, size: usize, state: &mut Shake);

    #[link_name = "PQCLEAN_FALCON1024_AVX2_keygen"]
    fn keygen(
        random: &mut Shake,
        f: &mut Small,
        g: &mut Small,
        large_f: &mut Small,
        large_g: &mut Small,
        h: &mut [u16; N],
        log_n: c_uint,
        scratch: &mut Scratch,
    );
    #[link_name = "PQCLEAN_FALCON1024_AVX2_expand_privkey"]
    fn expand_privkey(
        key: &mut ExpandedKey,
        f: &Small,
        g: &Small,
        large_f: &Small,
        large_g: &Small,
        log_n: c_uint,
        scratch: &mut Scratch,
    );
    #[link_name = "PQCLEAN_FALCON1024_AVX2_to_ntt_monty"]
    fn to_ntt_monty(h: &mut [u16; N], log_n: c_uint);
    #[link_name = "PQCLEAN_FALCON1024_AVX2_hash_to_point_vartime"]
    fn hash_to_point(hash: &mut Shake, point: &mut [u16; N], log_n: c_uint);
    #[link_name = "PQCLEAN_FALCON1024_AVX2_sign_tree"]
    fn sign_tree(
        signature: &mut [i16; N],
        random: &mut Shake,
        key: &ExpandedKey,
        point: &[u16; N],
        log_n: c_uint,
        scratch: &mut Scratch,
    );
    #[link_name = "PQCLEAN_FALCON1024_AVX2_verify_raw"]
    fn verify_raw(
        point: &[u16; N],
        signature: &[i16; N],
        h: &[u16; N],
        log_n: c_uint,
        scratch: &mut Scratch,
    ) -> c_int;
}

impl Shake {
    fn of(input: &[u8]) -> Self {
        let mut state = Self([0; 26]);
        // SAFETY: the pointer and the size are those of one slice.
        unsafe {
            shake256_inc_init(&mut state);
            shake256_inc_absorb(&mut state, input.as_ptr(), input.len());
            shake256_inc_finalize(&mut state);
        }
        state
    }

    fn fill(&mut self, output: &mut [u8]) {
        // SAFETY: the pointer and the size are those of one slice.
        unsafe { shake256_inc_squeeze(output.as_mut_ptr(), output.len(), self) }
    }
}

/// Draws a nonce, hashes and samples. Everything else is in the peer's favour: the hash is the
/// faster variable-time one, the generator is seeded once, and the signature is not encoded.
pub struct SignTree {
    key: Box<ExpandedKey>,
    scratch: Box<Scratch>,
    public_key: [u16; N],
    random: Shake,
    point: [u16; N],
    signature: [i16; N],
}

impl SignTree {
    pub fn new() -> Self {
        assert!(is_x86_feature_detected!("avx2"));
        let mut seed = [0; 48];
        rand::thread_rng().fill_bytes(&mut seed);
        let mut random = Shake::of(&seed);
        let mut key = Box::new(Aligned([0; EXPANDED_KEY_SIZE]));
        let mut scratch = Box::new(Aligned([0; SCRATCH_SIZE]));
        let mut h = [0; N];
        let [f, g, large_f, large_g] = &mut [[0; N]; 4];
        // SAFETY: see the declarations.
        unsafe {
            keygen(
                &mut random,
                f,
                g,
                large_f,
                large_g,
                &mut h,
                LOG_N,
                &mut scratch,
            );
            expand_privkey(&mut key, f, g, large_f, large_g, LOG_N, &mut scratch);
            to_ntt_monty(&mut h, LOG_N);
        }
        Self {
            key,
            scratch,
            public_key: h,
            random,
            point: [0; N],
            signature: [0; N],
        }
    }
}

impl Workload for SignTree {
    fn run(&mut self) {
        let mut salted = [0; NONCE_SIZE + size_of::<Message>()];
        self.random.fill(&mut salted[..NONCE_SIZE]);
        // SAFETY: see the declarations.
        unsafe {
            hash_to_point(&mut Shake::of(&salted), &mut self.point, LOG_N);
            sign_tree(
                &mut self.signature,
                &mut self.random,
                &self.key,
                &self.point,
                LOG_N,
                &mut self.scratch,
            );
        }
    }

    fn check(&mut self) -> bool {
        // SAFETY: see the declarations.
        unsafe {
            verify_raw(
                &self.point,
                &self.signature,
                &self.public_key,
                LOG_N,
                &mut self.scratch,
            ) == 1
        }
    }
}

pub struct Keygen(falcon1024::PublicKey, falcon1024::SecretKey);

impl Keygen {
    pub fn new() -> Self {
        let (public, secret) = falcon1024::keypair();
        Self(public, secret)
    }
}

impl Workload for Keygen {
    fn run(&mut self) {
        *self = Self::new();
    }

    fn check(&mut self) -> bool {
        let message = Message::default();
        let signature = falcon1024::detached_sign(&message, &self.1);
        falcon1024::verify_detached_signature(&signature, &message, &self.0).is_ok()
    }
}
