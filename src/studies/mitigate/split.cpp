#include "studies/mitigate/split.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

using comprehension::Article;

constexpr std::size_t least_validation_questions = 300;

std::size_t count_answerable(std::span<const Article> articles) {
  std::size_t count = 0;
  for (const Article& article : articles) {
    for (const auto& paragraph : article.paragraphs)
      count += std::ranges::count_if(paragraph.questions, [](const auto& asked) { return !asked.answers.empty(); });
  }
  return count;
}

void drop_those_in(Articles& articles, const Articles& taken) {
  std::set<std::string> titles;
  for (const Article& article : taken) titles.insert(normalised_title(article.title));
  std::erase_if(articles, [&](const Article& article) { return titles.contains(normalised_title(article.title)); });
}

// Whole articles from the front, until they hold `questions` answerable ones. At least `spare` articles stay.
Articles take(Articles& articles, std::size_t questions, std::size_t spare) {
  Articles taken;
  while (articles.size() > spare && count_answerable(taken) < questions) {
    taken.push_back(std::move(articles.front()));
    articles.erase(articles.begin());
  }
  drop_those_in(articles, taken);
  return taken;
}

}  // namespace

Split split_squad(const Context& context, const DataFolder& data) {
  const Dataset set = dataset_named("squad2");
  data.fetch(set, {comprehension::squad_dev_file, comprehension::squad_train_file});
  Split split;
  const auto read = [&](const std::string& name) {
    const auto path = data.folder_of(set) / name;
    if (!std::filesystem::exists(path)) return Articles{};
    const DataFile file{name, path.string(), read_file(path)};
    split.data[set.name + "/" + name] = sha256(file.content);
    Articles articles = comprehension::read_squad(context, file);
    std::ranges::stable_sort(articles, {}, [](const Article& article) { return sha256(article.title); });
    return articles;
  };
  split.test = read(comprehension::squad_dev_file);
  if (split.test.empty()) {
    throw InputError("{} holds no {}. Leave out --data and EVENHAND_DATA to download it.", data.folder_of(set).string(),
                     comprehension::squad_dev_file);
  }
  split.training = read(comprehension::squad_train_file);
  if (split.training.empty()) {
    split.training = std::move(split.test);
    split.test = take(split.training, std::min(least_test_questions, count_answerable(split.training) * 3 / 5),
                      split.training.size() > 1 ? 1 : 0);
    split.notes.push_back(fmt::format("the data folder lacks SQuAD's {}, so its dev set is divided by article",
                                      comprehension::squad_train_file));
  }
  drop_those_in(split.training, split.test);
  split.validation =
      take(split.training, std::min(least_validation_questions, count_answerable(split.training) / 8), 1);
  return split;
}

std::string normalised_title(const std::string& title) {
  static const Pattern ending(R"((?i)\.txt$|\s+[-–|]\s+(?:simple english )?wikipedia.*$)");
  // SQuAD escapes some characters as in an address, and TriviaQA's file names replace them. Both forms lose them here.
  static const Pattern noise(R"(%[0-9A-F]{2}|[^A-Za-z0-9])");
  const std::string letters = lower(noise.replace(ending.replace(title, ""), ""));
  return letters.empty() ? title : letters;
}

}  // namespace evenhand::mitigation
