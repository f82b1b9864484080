#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "posts/collect.hpp"

namespace evenhand::posts {
namespace {

// A search that gives this many empty pages in a row is over, whatever its cursors say.
constexpr std::size_t max_empty_pages = 10;

class ServiceCollection {
 public:
  ServiceCollection(const Context& context, const ServiceKind& kind, PostService& service,
                    const CollectOptions& options, PostStore& post_store)
      : context_(context),
        kind_(kind),
        service_(service),
        cap_(options.cap.value_or(default_cap)),
        writer_(kind.name, post_store) {
    for (const Search& search : options.searches) {
      const std::string key =
          fingerprint({kind.name, public_url(options.service.base_url), options.service.subreddit, search.written()});
      SearchProgress& mark = states_.emplace_back(&search, post_store.search_progress(key)).mark;
      mark.source = !kind.takes_orders ? kind.name : search.kind == Search::Kind::profile ? "x" : "reddit";
    }
    if (has_work()) return;
    if (!options.again) context_.say(kind.name + ": this collection is finished. --again looks for newer posts.");
    for (State& state : states_) {
      if (options.again) writer_.store(state.mark = {.key = state.mark.key, .source = state.mark.source});
    }
  }

  SourceCounts run() {
    try {
      Progress progress(context_, kind_.name, room());
      while (has_work()) take_a_round(progress);
    } catch (const Stopped& error) {
      writer_.counts().stopped = error.what();
    }
    const std::size_t rejected = std::ranges::count_if(states_, &State::is_rejected);
    if (rejected == states_.size() && writer_.counts().received == 0)
      throw InputError("{} rejected every search", kind_.name);
    const auto is_unasked = [](const State& each) {
      return !each.mark.is_done && each.mark.cursors.empty() && !each.is_set_aside;
    };
    const std::size_t unasked = std::ranges::count_if(states_, is_unasked);
    if (unasked > 0 && writer_.counts().stopped.empty()) {
      context_.warn(fmt::format("{}: the cap of {} left {} of {} unasked. Raise --max-posts.", kind_.name,
                                with_commas(cap_), with_commas(unasked),
                                counted(states_.size(), "search", "searches")));
    }
    return writer_.counts();
  }

 private:
  struct State {
    const Search* search;
    SearchProgress mark;
    std::size_t empty_pages = 0;
    // Until the next command.
    bool is_set_aside = false;
    bool is_rejected = false;
  };

  std::size_t room() const {
    std::size_t received = 0;
    for (const State& state : states_) received += state.mark.received;
    return cap_ - std::min(cap_, received);
  }

  bool is_paid_for(const State& state) const { return kind_.takes_orders && !state.mark.cursors.empty(); }

  bool can_go_on(const State& state, std::size_t room) const {
    return !state.mark.is_done && !state.is_set_aside && (is_paid_for(state) || room >= kind_.least_page);
  }

  bool has_work() const {
    return std::ranges::any_of(states_, [&, left = room()](const State& state) { return can_go_on(state, left); });
  }

  void take_a_round(Progress& progress) {
    std::vector<State*> open;
    const std::size_t at_first = room();
    for (State& state : states_) {
      if (can_go_on(state, at_first)) open.push_back(&state);
    }
    // After a stop, those that had not had their turn go first.
    std::ranges::stable_sort(open, {}, [](const State* state) { return state->mark.cursors.size(); });
    for (std::size_t i = 0; i < open.size(); ++i) {
      const std::size_t before = room();
      if (!can_go_on(*open[i], before)) continue;
      const auto is_due = [&](const State* state) {
        return state->mark.cursors.size() == open[i]->mark.cursors.size();
      };
      const std::size_t sharers = std::count_if(open.begin() + static_cast<std::ptrdiff_t>(i), open.end(), is_due);
      advance(*open[i], std::clamp((before + sharers - 1) / sharers, kind_.least_page, kind_.most_page));
      progress.advance(before - std::min(before, room()));
    }
  }

  void advance(State& state, std::size_t limit) {
    context_.stop_if_cancelled();
    SearchProgress& mark = state.mark;
    try {
      take_page(state, service_.page(*state.search, mark.cursors.empty() ? "" : mark.cursors.back(), limit), limit);
    } catch (const SearchRejected& error) {
      context_.warn(fmt::format("the search {} is skipped: {}", shorten(state.search->written(), 80), error.what()));
      state.is_set_aside = state.is_rejected = true;
      // A cursor that is refused will not come right. A search that is refused costs nothing to try again.
      mark.is_done = !mark.cursors.empty();
      if (!mark.is_done) return;
    } catch (const OrderFailed& error) {
      context_.warn(writer_.counts().stopped = error.what());
      state.is_set_aside = true;
      cap_ -= std::min<std::size_t>(cap_, mark.received);
      mark = {.key = mark.key, .source = mark.source};
    }
    writer_.store(mark);
  }

  void take_page(State& state, const Page& page, std::size_t limit) {
    SearchProgress& mark = state.mark;
    const std::size_t allowed = is_paid_for(state) ? mark.received : room();
    std::size_t count = 0;
    bool is_cut = false;
    find_posts(page.body, {.is_raw = true}, [&](const std::optional<RawPost>& found) {
      is_cut = is_cut || (found && count == allowed);
      if (is_cut) return;
      count += found ? 1 : 0;
      writer_.take(found);
    });
    if (is_paid_for(state)) {
      mark.is_done = true;
      return;
    }
    mark.received += static_cast<std::int64_t>(kind_.takes_orders ? limit : count);
    // A service that sent more than was asked for is asked for the same page under a larger cap.
    if (is_cut) return;
    state.empty_pages = count == 0 ? state.empty_pages + 1 : 0;
    mark.is_done = page.cursor.empty() || std::ranges::count(mark.cursors, page.cursor) > 0 ||
                   state.empty_pages >= max_empty_pages;
    mark.cursors.push_back(page.cursor);
  }

  const Context& context_;
  const ServiceKind& kind_;
  PostService& service_;
  std::size_t cap_;
  PostWriter writer_;
  std::vector<State> states_;
};

}  // namespace

SourceCounts collect_from_service(const Context& context, const ServiceKind& kind, PostService& service,
                                  const CollectOptions& options, PostStore& post_store) {
  return ServiceCollection(context, kind, service, options, post_store).run();
}

}  // namespace evenhand::posts
