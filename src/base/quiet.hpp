#pragma once

namespace evenhand {

// After this, only downloads show their progress. A server's log would otherwise get a line for each small batch.
void hide_item_progress();

}  // namespace evenhand
