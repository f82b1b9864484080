//! chardetng, the encoding detector of Firefox, behind a C ABI.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// chardetng takes what to expect as a country's domain, and any in western Europe means Windows-1252. With none, it
/// takes "£10" for Polish.
const EXPECTED_REGION: &[u8] = b"uk";

/// How much is weighed, from the first byte that is not ASCII. The detector is slow, and more would not change its mind.
const SAMPLE_BYTES: usize = 1 << 20;

/// Returns the name of the likeliest encoding, which lives for ever and is `*name_size` bytes long.
///
/// # Safety
/// `bytes` must point to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evenhand_detect_encoding(bytes: *const u8, size: usize, name_size: &mut usize) -> *const u8 {
    let bytes = unsafe { std::slice::from_raw_parts(bytes, size) };
    let end = size.min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == size);
    let name = detector.guess(Some(EXPECTED_REGION), Utf8Detection::Allow).name();
    *name_size = name.len();
    name.as_ptr()
}
