//! Signs and verifies with pqcrypto-falcon, by the protocol of profiling/falcon_tool.cc.

use std::error::Error;

use pqcrypto_traits::sign::{DetachedSignature, PublicKey};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn to_hex(bytes: &[u8]) -> String {
    let pairs: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    pairs.concat()
}

fn from_hex(text: &str) -> Outcome<Vec<u8>> {
    let byte_at = |i| {
        Ok(u8::from_str_radix(
            text.get(i..i + 2).ok_or("expected hex")?,
            16,
        )?)
    };
    (0..text.len()).step_by(2).map(byte_at).collect()
}

/// The crate has one module for each variant, and no trait over their functions.
macro_rules! run {
    ($variant:ident, $action:expr) => {{
        use pqcrypto_falcon::$variant as falcon;
        if $action == "sign" {
            let (public, secret) = falcon::keypair();
            for line in std::io::stdin().lines() {
                let line = line?;
                let signature = falcon::detached_sign(&from_hex(&line)?, &secret);
                println!(
                    "{},{line},{}",
                    to_hex(public.as_bytes()),
                    to_hex(signature.as_bytes())
                );
            }
        } else {
            for line in std::io::stdin().lines() {
                let fields = line?
                    .split(',')
                    .map(from_hex)
                    .collect::<Outcome<Vec<_>>>()?;
                let [public, message, signature] = &fields[..] else {
                    return Err("expected KEY,MESSAGE,SIGNATURE".into());
                };
                let valid = match (
                    PublicKey::from_bytes(public),
                    DetachedSignature::from_bytes(signature),
                ) {
                    (Ok(public), Ok(signature)) => {
                        falcon::verify_detached_signature(&signature, message, &public).is_ok()
                    }
                    _ => false,
                };
                println!("{}", if valid { "valid" } else { "refused" });
            }
        }
    }};
}

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    match words[..] {
        [action @ ("sign" | "verify"), "512"] => run!(falcon512, action),
        [action @ ("sign" | "verify"), "1024"] => run!(falcon1024, action),
        [action @ ("sign" | "verify"), "512", "padded"] => run!(falconpadded512, action),
        [action @ ("sign" | "verify"), "1024", "padded"] => run!(falconpadded1024, action),
        _ => return Err("usage: peer-falcon sign|verify 512|1024 [padded]".into()),
    }
    Ok(())
}
