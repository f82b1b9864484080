#include "table/sheet.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"

namespace evenhand {
namespace {

std::string values_in(const std::string& cells, bool counts_from_1904 = false) {
  const SheetContext context{
      parse_shared_strings("<sst><si><r><t>a_x000D_</t></r><r><t> b</t></r><rPh><t>guide</t></rPh></si></sst>", "f"),
      parse_cell_formats(
          R"(<s><numFmt numFmtId="164" formatCode="dd\.mm\.yyyy"/>)"
          R"(<numFmt numFmtId="165" formatCode="[Red]0&quot; days&quot;"/><cellStyleXfs><xf/></cellStyleXfs>)"
          R"(<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="22"/></cellXfs></s>)",
          "f"),
      counts_from_1904};
  Json values = Json::array();
  for (const Sheet::Line& line : parse_sheet("<x:row>" + cells + "</x:row>", context, "f").lines) {
    for (const Sheet::Cell& cell : line.cells) values.push_back(cell.value);
  }
  return dump(values);
}

TEST(Sheet, GivesEachKindOfCellAsItIsShown) {
  EXPECT_EQ(values_in(R"(<c t="s"><v>0</v></c><c t="inlineStr"><is><t>c</t></is></c><c t="b"><v>1</v></c>)"
                      R"(<c><v>12.0</v></c><c><v>0.10000000000000001</v></c><c><v>1234567890123456789</v></c>)"),
            R"(["a\r b","c",true,12,0.1,1234567890123456789])");
}

TEST(Sheet, GivesAFormulasSavedValue) {
  EXPECT_EQ(values_in(R"(<c><f>1+1</f><v>2</v></c><c t="str"><f>B1</f><v>A</v></c><c><f>B1</f><v/></c>)"),
            R"([2,"A",null])");
}

TEST(Sheet, TellsDatesByTheirFormatInEitherSystem) {
  EXPECT_EQ(values_in(R"(<c s="1"><v>45688</v></c><c s="2"><v>45688</v></c><c s="3"><v>45688.5</v></c>)"),
            R"(["2025-01-31",45688,"2025-01-31T12:00:00"])");
  EXPECT_EQ(values_in(R"(<c s="1"><v>44226</v></c>)", true), R"(["2025-01-31"])");
}

TEST(Sheet, RefusesEntitiesAndDamage) {
  EXPECT_THROW(parse_shared_strings(R"(<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>)", "f"), InputError);
  EXPECT_THROW(values_in(R"(<c t="s"><v>1</v></c>)"), InputError);
  EXPECT_THROW(values_in(R"(<c r="B1"/><c r="A1"/>)"), InputError);
}

}  // namespace
}  // namespace evenhand
