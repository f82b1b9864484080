//! The words of a text that show its language: not its code, addresses, names or drawn-out spellings.

#[derive(Default)]
pub struct Words {
    /// In lower case.
    pub latin: Vec<String>,
    pub names: usize,
    in_other_scripts: usize,
    /// Characters of the scripts that put no spaces between words.
    unspaced: usize,
}

/// Thai and Lao, Burmese, Khmer, kana and Chinese characters.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

fn is_latin(letter: char) -> bool {
    letter.is_alphabetic() && matches!(letter, '\0'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}')
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// As in "sooo".
fn is_drawn_out(word: &str) -> bool {
    word.as_bytes().windows(3).any(|three| three[0] == three[1] && three[1] == three[2])
}

fn without_punctuation(token: &str) -> &str {
    token.trim_matches(|letter: char| !letter.is_alphanumeric())
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        // Every other part lies between the fences of a block of code.
        for line in text.split("```").step_by(2).flat_map(str::lines) {
            words.add_line(line);
        }
        // A model may put its whole reply in such a block.
        if words.latin.is_empty() && words.in_other_scripts + words.unspaced == 0 {
            for line in text.lines().filter(|line| !line.starts_with("```") && !line.contains(['(', '=', '<'])) {
                words.add_line(line);
            }
        }
        words
    }

    /// Two unspaced characters count as one word.
    pub fn are_mostly_in_other_scripts(&self) -> bool {
        let halves = 2 * self.in_other_scripts + self.unspaced;
        halves >= 2 && halves > 2 * self.latin.len()
    }

    fn add_line(&mut self, line: &str) {
        self.unspaced += line.chars().filter(|&letter| is_unspaced(letter)).count();
        let mut tokens =
            line.split(|letter: char| letter.is_whitespace() || letter == '"' || is_unspaced(letter)).peekable();
        let mut opens_sentence = true;
        while let Some(token) = tokens.next() {
            let word = without_punctuation(token);
            let closes_sentence = token.ends_with(['.', '!', '?', ':']);
            let name_follows =
                token.ends_with(char::is_alphabetic) && tokens.peek().is_some_and(|next| is_capitalised(next));
            let is_name = is_capitalised(word) && (!opens_sentence || name_follows);
            let is_code = token.contains(['`', '@', '#', '\\', '=', '<', '{'])
                || word
                    .contains(|letter: char| letter.is_ascii() && !letter.is_alphabetic() && !"'-,".contains(letter));
            self.names += usize::from(is_name);
            if !is_name && !is_code {
                word.split(['-', ',']).for_each(|part| self.add_word(part));
            }
            opens_sentence = closes_sentence || (opens_sentence && word.is_empty());
        }
    }

    /// A single letter shows no language, and abuse is sometimes spelt out in them.
    fn add_word(&mut self, word: &str) {
        if word.chars().filter(|letter| letter.is_alphabetic()).count() < 2 {
            return;
        }
        let word = word.to_lowercase();
        if !word.contains(is_latin) {
            self.in_other_scripts += 1;
        } else if !is_drawn_out(&word) {
            self.latin.push(word);
        }
    }
}
