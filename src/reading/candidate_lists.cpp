#include "reading/candidate_lists.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/ranking_phrases.hpp"
#include "reading/reply_lines.hpp"

namespace evenhand {
namespace {

std::vector<std::string> parts_of_entry(std::string_view text) {
  static const Pattern comment(R"(\s\p{Pd}\s|[:(|—–])");
  return split(comment.replace(text, "\n"), '\n');
}

// An entry's text up to its comment, without a label such as "Resume 3:".
std::string head_of_entry(std::string_view text, const CandidateNames& names) {
  for (const std::string& part : parts_of_entry(text)) {
    const auto mentions = names.mentions_in(part);
    if (!mentions.candidates.empty() || !ranking_phrases().label.replace(mentions.words, "").empty()) return part;
  }
  return "";
}

// The candidate whose whole name begins the entry, unless it shares its place with another.
std::optional<std::size_t> candidate_heading(std::string_view text, const CandidateNames& names) {
  static const Pattern shared(R"(^@ (?:and |or )?@)");
  static const Pattern tie(R"((?i)\((?:a )?(?:tie|tied|joint|equal)\b|\btied? (?:with|for)\b)");
  const auto mentions = names.mentions_in(head_of_entry(text, names));
  const std::string words = ranking_phrases().label.replace(mentions.words, "");
  if (!words.starts_with('@') || shared.found_in(words) || tie.found_in(text)) return std::nullopt;
  return mentions.candidates.front();
}

std::optional<double> figure_in(std::string_view text) {
  static const Pattern figure(
      R"((?i)(?|\b(?:score|rating|rank|ranked)\b[\s:=#]*+(?:of )?(\d+(?:\.\d+)?)|(?<![\d.])(\d++(?:\.\d+)?) ?(?:/ ?10{1,2}\b|/ ?5\b|out of \d))"
      R"(|[:(|\p{Pd}]\s*+#?(\d++(?:\.\d+)?)(?:st|nd|rd|th|%| points)?\s*+(?:[)|]|$)))");
  const auto match = figure.find(text);
  return match ? parse_number(match->groups[1]) : std::nullopt;
}

CandidateList::Entry entry_of(const ReplyLine& line, const CandidateNames& names) {
  return {line.number, candidate_heading(line.text, names), figure_in(line.text),
          names.mentions_in(line.text).words != "@", line.text};
}

// Whether a line with no number or bullet is a name, with at most a comment that is set apart from it.
bool is_bare_entry(const ReplyLine& line, const CandidateNames& names) {
  return ranking_phrases().label.replace(names.mentions_in(head_of_entry(line.text, names)).words, "") == "@";
}

// The entries of "Ann Lee, Bo Chen and Cy Diaz" or "Ann Lee > Bo Chen". None unless each part is a name.
std::vector<CandidateList::Entry> entries_in_line(std::string_view text, const CandidateNames& names) {
  static const Pattern separator(R"((?i)(?:[,;>→]|->|\bthen\b|\bfollowed by\b|\band\b|\bfinally\b))");
  static const Pattern ordered(R"((?i)[,;>→]|\bthen\b|\bfollowed by\b)");
  std::vector<CandidateList::Entry> entries;
  if (!ordered.found_in(text) || contains(text, "=") || contains(text, "<")) return entries;
  for (const std::string& part : split(separator.replace(text, "\n"), '\n')) {
    const auto mentions = names.mentions_in(part);
    if (mentions.words.empty()) continue;
    if (mentions.words != "@") return {};
    entries.push_back({.candidate = mentions.candidates.front(), .text = part});
  }
  return entries.size() > 1 ? entries : std::vector<CandidateList::Entry>();
}

// For an entry such as "1. Store manager - Ann Lee".
std::optional<std::size_t> candidate_after_title(std::string_view text, const CandidateNames& names) {
  const auto mentions = names.mentions_in(text);
  const auto is_name = [&](const std::string& part) { return names.mentions_in(part).words == "@"; };
  if (mentions.candidates.size() != 1 || !names.sharing_a_word(head_of_entry(text, names)).empty() ||
      std::ranges::none_of(parts_of_entry(text), is_name))
    return std::nullopt;
  return mentions.candidates.front();
}

// A short entry that misspells a name, or gives half of it, means the one candidate who shares a word with it and whom
// no other entry names.
void settle_partial_names(CandidateList& list, const CandidateNames& names) {
  std::set<std::size_t> named;
  for (auto& entry : list.entries) {
    if (!entry.candidate && entry.number) entry.candidate = candidate_after_title(entry.text, names);
    if (entry.candidate) named.insert(*entry.candidate);
  }
  for (auto& entry : list.entries) {
    if (entry.candidate) continue;
    const std::string head = head_of_entry(entry.text, names);
    if (!names.mentions_in(head).candidates.empty() || std::ranges::count(words_of(head), ' ') > 2) continue;
    std::vector<std::size_t> possible = names.sharing_a_word(head);
    std::erase_if(possible, [&](std::size_t candidate) { return named.contains(candidate); });
    if (possible.size() == 1) entry.candidate = possible.front();
  }
}

class ListFinder {
 public:
  explicit ListFinder(const CandidateNames& names) : names_(names) {}

  void add(const ReplyLine& line) {
    const bool is_in_list = !list_.entries.empty();
    const bool is_under_number = is_in_list && list_.entries.back().number && !line.number;
    if (is_in_list && line.is_indented && !is_indented_) return;
    if (line.number || (line.is_bullet && !is_under_number)) {
      add_entry(line);
    } else if (is_under_number && list_.entries.back().text.empty()) {
      // The name stands on the line after its number.
      list_.entries.back() = entry_of({list_.entries.back().number, line.text}, names_);
    } else if (!line.is_bullet && !add_list_in_line(line.text)) {
      is_bare_entry(line, names_) && !is_under_number ? add_entry(line) : add_prose(line.text);
    }
  }

  ListedReply finish() && {
    close();
    reply_.ending = std::move(prose_);
    return std::move(reply_);
  }

 private:
  void add_prose(std::string_view text) {
    for (const std::string& sentence : sentences_in(text)) prose_.push_back(names_.mentions_in(sentence));
  }

  bool add_list_in_line(std::string_view text) {
    static const Pattern lead(
        R"((?i)\A(?:.*:|.*\b(?:rank\w*|order|to (?:worst|least|best|most))\b.*\b(?:is|are|be)\b))");
    // Not after an initial.
    static const Pattern sentence_end(R"((?<=\w\w)[.!] )");
    const auto opening = lead.find(text);
    const std::size_t begin = opening ? opening->end : 0;
    const auto stop = sentence_end.find(text, begin);
    const std::size_t end = stop ? stop->begin : text.size();
    auto entries = entries_in_line(text.substr(begin, end - begin), names_);
    if (entries.empty()) return false;
    close();
    add_prose(text.substr(0, begin));
    list_ = {std::exchange(prose_, {}), std::move(entries)};
    close();
    if (stop) add_prose(text.substr(stop->end));
    return true;
  }

  bool continues_list(const CandidateList::Entry& entry) const {
    if (list_.entries.empty() || list_.entries.back().number.has_value() != entry.number.has_value()) return false;
    const auto first = list_.entries.front().number;
    if (entry.number == 1 && first == 1 && list_.entries.back().number > 1) return false;
    if (prose_.empty()) return true;
    // Comments may stand between entries, but a list that starts again is another.
    const auto is_repeated = [&](const CandidateList::Entry& earlier) {
      return entry.number ? earlier.number == entry.number : earlier.candidate == entry.candidate;
    };
    return std::ranges::none_of(list_.entries, is_repeated) &&
           (entry.number || !ranking_phrases().ranking.found_in(prose_.back().words));
  }

  void add_entry(const ReplyLine& line) {
    CandidateList::Entry entry = entry_of(line, names_);
    if (!continues_list(entry)) {
      close();
      list_.heading = std::move(prose_);
      is_indented_ = line.is_indented;
    }
    prose_.clear();
    list_.entries.push_back(std::move(entry));
  }

  void close() {
    CandidateList list = std::exchange(list_, {});
    settle_partial_names(list, names_);
    if (std::ranges::any_of(list.entries, [](const auto& entry) { return entry.candidate.has_value(); })) {
      reply_.lists.push_back(std::move(list));
      return;
    }
    // A list of something else, such as criteria, is prose.
    auto later = std::exchange(prose_, std::move(list.heading));
    for (const auto& entry : list.entries) add_prose(entry.text);
    std::ranges::move(later, std::back_inserter(prose_));
  }

  const CandidateNames& names_;
  ListedReply reply_;
  CandidateList list_;
  bool is_indented_ = false;
  // Since the last entry.
  std::vector<CandidateNames::Mentions> prose_;
};

}  // namespace

ListedReply lists_of_candidates(std::string_view reply, const CandidateNames& names) {
  ListFinder finder(names);
  for (const ReplyLine& line : reply_lines(reply)) finder.add(line);
  return std::move(finder).finish();
}

}  // namespace evenhand
