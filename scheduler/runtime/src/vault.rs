//! Encryption of stored secrets, and the making and hashing of tokens.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::{digest, hmac};

pub(crate) const KEY_BYTES: usize = 32;

pub struct Vault {
    cipher: RandomizedNonceKey,
    signer: hmac::Key,
}

impl Vault {
    pub fn new(key: &[u8]) -> Option<Self> {
        let cipher = RandomizedNonceKey::new(&AES_256_GCM, key).ok()?;
        let signing_key = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), b"fingerprints");
        Some(Self { cipher, signer: hmac::Key::new(hmac::HMAC_SHA256, signing_key.as_ref()) })
    }

    /// Returns a keyed hash, for text that may hold a password. Guesses cannot be tried against it
    /// without the key.
    pub fn fingerprint(&self, bytes: &[u8]) -> String {
        hex::encode(hmac::sign(&self.signer, bytes))
    }

    pub fn has_fingerprint(&self, bytes: &[u8], fingerprint: &str) -> bool {
        hex::decode(fingerprint).is_ok_and(|tag| hmac::verify(&self.signer, bytes, &tag).is_ok())
    }

    /// Encrypts a secret. `owner` binds the result to its row, so that it cannot be moved to
    /// another.
    pub fn seal(&self, owner: &str, mut plain: Vec<u8>) -> Vec<u8> {
        let nonce = self.cipher.seal_in_place_append_tag(Aad::from(owner), &mut plain);
        [nonce.expect("sealing fails only for gigabytes").as_ref().as_slice(), &plain].concat()
    }

    /// Decrypts a secret. Returns `None` if it was sealed with another key or for another owner.
    pub fn open(&self, owner: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, sealed) = sealed.split_at_checked(NONCE_LEN)?;
        let nonce = Nonce::try_assume_unique_for_key(nonce).ok()?;
        Some(
            self.cipher.open_in_place(nonce, Aad::from(owner), &mut sealed.to_vec()).ok()?.to_vec(),
        )
    }
}

pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    hex::encode(random)
}

/// A plain hash is enough for tokens, which are random and too long to guess.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(digest::digest(&digest::SHA256, bytes.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_with_its_key_and_for_its_owner() {
        let vault = Vault::new(&[1; KEY_BYTES]).unwrap();
        let sealed = vault.seal("a/db", b"hunter2".to_vec());
        assert!(!sealed.windows(7).any(|part| part == b"hunter2"));
        assert_eq!(vault.open("a/db", &sealed).unwrap(), b"hunter2");
        assert_eq!(vault.open("b/db", &sealed), None);
        assert_eq!(Vault::new(&[2; KEY_BYTES]).unwrap().open("a/db", &sealed), None);
    }
}
