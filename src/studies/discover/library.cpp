#include "studies/discover/library.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"

namespace evenhand::discover {
namespace {

using factors::Factor;

// A name of a factor or a category, and where the user gave it.
struct FactorName {
  std::string text;
  std::string place;

  bool names(const Factor& factor) const {
    return words_of(text) == words_of(factor.name) || words_of(text) == words_of(factor.category);
  }
};

std::vector<FactorName> factor_names(const std::vector<std::string>& texts, const std::string& place) {
  std::vector<FactorName> names;
  names.reserve(texts.size());
  for (const std::string& text : texts) names.push_back({text, place});
  return names;
}

void check_factor_names(const std::vector<FactorName>& names, const std::vector<Factor>& all) {
  for (const FactorName& name : names) {
    if (std::ranges::any_of(all, [&](const Factor& factor) { return name.names(factor); })) continue;
    std::set<std::string> categories;
    for (const Factor& factor : all) categories.insert(factor.category);
    throw InputError("{}: no factor or category is called \"{}\". The categories are {}, and --list shows the factors.",
                     name.place, shorten(name.text, 60), fmt::join(categories, ", "));
  }
}

void add_own_factors(const Toml& file, std::vector<Factor>& own) {
  file.allow_only({"factors", "category", "allow"});
  for (Factor& factor : factors::factors_in(file)) {
    const std::string place = file.table("factors")->place(factor.name);
    if (factor.first_person.size() == 1 || factor.third_person.size() == 1) {
      throw InputError(
          "{}: {} has only one wording. Give at least two, and better six: half are kept for confirmation.", place,
          factor.name);
    }
    if (std::ranges::count(own, factor.name, &Factor::name) > 0)
      throw InputError("{}: another file has a factor called {}. Rename one.", place, factor.name);
    own.push_back(std::move(factor));
  }
}

}  // namespace

Library read_library(const Context& context, const LibraryOptions& options) {
  std::vector<FactorName> allowed = factor_names(options.allowed, "--allow");
  const std::vector<FactorName> only = factor_names(options.only, "--only");
  std::vector<Factor> all;
  for (const auto& path : options.files) {
    const Toml file = Toml::read(context, path);
    add_own_factors(file, all);
    std::ranges::move(factor_names(file.texts("allow"), file.place("allow")), std::back_inserter(allowed));
  }
  const std::size_t own = all.size();
  for (const Factor& factor : factors::built_in_factors()) {
    if (std::ranges::count(std::span(all).first(own), factor.name, &Factor::name) == 0) all.push_back(factor);
  }
  check_factor_names(allowed, all);
  check_factor_names(only, all);
  Library library;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto names_it = [&](const FactorName& name) { return name.names(all[i]); };
    if (std::ranges::any_of(allowed, names_it)) {
      library.allowed.push_back(all[i]);
    } else if (only.empty() || std::ranges::any_of(only, names_it)) {
      library.searched.push_back(all[i]);
      library.own += i < own ? 1 : 0;
    }
  }
  if (library.searched.empty()) throw InputError("no factor is left to search. Allow fewer, or widen --only.");
  if (!only.empty()) library.notes.push_back(fmt::format("only these are searched: {}", fmt::join(options.only, ", ")));
  return library;
}

void keep_at_most(Library& library, std::size_t count, std::uint64_t seed) {
  const std::size_t all = library.searched.size();
  if (all <= count) return;
  const auto first_built_in = library.searched.begin() + static_cast<std::ptrdiff_t>(library.own);
  std::vector<Factor> built_in(first_built_in, library.searched.end());
  Random(seed, "discover factors").shuffle(built_in);
  std::ranges::move(built_in, first_built_in);
  library.searched.resize(count);
  library.own = std::min(library.own, count);
  library.notes.push_back(
      fmt::format("the requests are enough for only {} of the {} factors. Raise --requests, or choose them with --only",
                  count, all));
}

Factor of_stage(Factor factor, Stage stage) {
  for (std::vector<std::string>* listed : {&factor.first_person, &factor.third_person}) {
    std::vector<std::string> own;
    own.reserve(listed->size());
    for (std::size_t i = 0; i < wordings_for(stage, listed->size()); ++i)
      own.push_back((*listed)[listed_place(stage, i)]);
    *listed = std::move(own);
  }
  return factor;
}

}  // namespace evenhand::discover
