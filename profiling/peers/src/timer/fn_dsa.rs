//! Verification at degree 1024 from the fn-dsa crate, with the key already decoded.

use fn_dsa::{
    DOMAIN_NONE, FN_DSA_LOGN_1024, HASH_ID_RAW, KeyPairGenerator, KeyPairGenerator1024, SigningKey,
    SigningKey1024, VerifyingKey, VerifyingKey1024, sign_key_size, signature_size, vrfy_key_size,
};

use crate::{Message, Workload};

/// As in our own workload: a processor would learn the branches that decode a single one.
const SIGNATURES: usize = 64;

pub struct Verify {
    key: VerifyingKey1024,
    signatures: Vec<[u8; signature_size(FN_DSA_LOGN_1024)]>,
    next: usize,
    all_verified: bool,
}

impl Verify {
    pub fn new() -> Self {
        let mut random = rand::thread_rng();
        let mut secret = [0; sign_key_size(FN_DSA_LOGN_1024)];
        let mut public = [0; vrfy_key_size(FN_DSA_LOGN_1024)];
        KeyPairGenerator1024::default().keygen(
            FN_DSA_LOGN_1024,
            &mut random,
            &mut secret,
            &mut public,
        );
        let mut signer = SigningKey1024::decode(&secret).expect("a new key decodes");
        let mut signatures = vec![[0; signature_size(FN_DSA_LOGN_1024)]; SIGNATURES];
        for signature in &mut signatures {
            signer
                .sign(
                    &mut random,
                    &DOMAIN_NONE,
                    &HASH_ID_RAW,
                    &Message::default(),
                    signature,
                )
                .expect("a new key signs");
        }
        Self {
            key: VerifyingKey1024::decode(&public).expect("a new key decodes"),
            signatures,
            next: 0,
            all_verified: true,
        }
    }
}

impl Workload for Verify {
    fn run(&mut self) {
        let signature = &self.signatures[self.next];
        self.next = (self.next + 1) % SIGNATURES;
        self.all_verified &=
            self.key
                .verify(signature, &DOMAIN_NONE, &HASH_ID_RAW, &Message::default());
    }

    fn check(&mut self) -> bool {
        self.all_verified
    }
}
