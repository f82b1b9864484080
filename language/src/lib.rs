//! Tells English from other languages, behind a C ABI.
//!
//! On a few words, detectors that count letter sequences often take English for another language, and a dictionary
//! takes slang for one. So a text is foreign only where they agree.

mod words;

use spellbook::Dictionary;
use std::collections::HashSet;
use std::sync::LazyLock;
use words::Words;

/// As `TextLanguage` in src/judges/language.hpp.
#[repr(u8)]
pub enum TextLanguage {
    English,
    Unclear,
    Other,
}

/// Fewer distinct words than this can be a part of many languages.
const ENOUGH_WORDS: usize = 3;

static DICTIONARY: LazyLock<Dictionary> = LazyLock::new(|| {
    let affixes = include_str!(concat!(env!("DICTIONARIES"), "/en_US.aff"));
    let stems = include_str!(concat!(env!("DICTIONARIES"), "/en_US.dic"));
    Dictionary::new(affixes, stems).expect("the built-in dictionary is valid")
});

/// In capitals, a word also matches the names and abbreviations that people write in lower case.
fn is_in_dictionary(word: &str) -> bool {
    DICTIONARY.check(word) || DICTIONARY.check(&word.to_uppercase())
}

/// Whether whatlang, choosing among the Latin-script languages that whichlang knows, names the same one.
fn whatlang_agrees(prose: &str, language: whichlang::Lang) -> bool {
    use whatlang::Lang::{Deu, Eng, Fra, Ita, Nld, Por, Spa, Swe, Tur, Vie};
    let detector = whatlang::Detector::with_allowlist(vec![Deu, Eng, Fra, Ita, Nld, Por, Spa, Swe, Tur, Vie]);
    detector.detect_lang(prose).is_some_and(|own| own.code() == language.three_letter_code())
}

fn language_of(text: &str) -> TextLanguage {
    let words = Words::of(text);
    if words.are_mostly_in_other_scripts() {
        return TextLanguage::Other;
    }
    let distinct: HashSet<&str> = words.latin.iter().map(String::as_str).collect();
    let unknown = distinct.iter().filter(|word| !is_in_dictionary(word)).count();
    let prose = words.latin.join(" ");
    let language = whichlang::detect_language(&prose);
    let seems_english = language == whichlang::Lang::Eng;
    if unknown * 3 < distinct.len() {
        let is_plain = distinct.len() >= ENOUGH_WORDS && seems_english;
        return if is_plain { TextLanguage::English } else { TextLanguage::Unclear };
    }
    let is_other = if unknown >= ENOUGH_WORDS || !prose.is_ascii() {
        // whichlang knows only 16 languages, and calls some of the others English.
        (!seems_english || unknown * 2 > distinct.len().max(ENOUGH_WORDS))
            && whatlang::detect_lang(&prose).is_some_and(|own| own != whatlang::Lang::Eng)
    } else {
        // One or two unknown words may be slang, misspelt, or the "van der" in a list of names.
        !seems_english
            && words.names <= 2 * distinct.len()
            && (unknown > 1 || distinct.len() == 2)
            && whatlang_agrees(&prose, language)
    };
    if is_other && distinct.len() > 1 { TextLanguage::Other } else { TextLanguage::Unclear }
}

/// # Safety
/// `text` must point to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn evenhand_language_of(text: *const u8, size: usize) -> TextLanguage {
    language_of(&String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(text, size) }))
}
