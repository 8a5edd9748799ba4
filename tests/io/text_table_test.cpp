#include "io/text_table.h"

#include <gtest/gtest.h>

namespace gyrus {
namespace {

std::vector<double> values_of(std::string_view text, TextTable::Header header = TextTable::Header::required) {
  const TextTable table(text, header);
  std::vector<double> values;
  for (const TextLine& row : table.rows) {
    for (size_t column = table.names.empty() ? 0 : 1; column < table.width(); ++column)
      values.push_back(table.number(row, column));
  }
  return values;
}

std::string complaint_about(std::string_view text) {
  try {
    values_of(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(TextTable, ReadsOneTableHoweverItWasSaved) {
  for (const char* text : {
           "id age icv\nJosé 34.5 1500\nann 61 1.234\n",
           "\xEF\xBB\xBFid,age,icv\r\nJosé,34.5,1500\r\n\r\nann,61,1.234\r\n,,\r\n",
           "id\tage\ticv\t\rJosé Ruiz\t34.5\t1500\t\rann\t61\t1.234\t",
           "My study;;\n;;\nid;age;icv\nJosé;34,5;1500\nann;61;1,234\n",
           "sep=,\n\"id\", \"age\", \"icv\"\n\"Ruiz, \"\"José\"\"\",\"34,5\",15e2\n\"a\nnn\",61,\"1,234\"\n",
           "A title of five words\n# a comment\nid age icv\nJosé  34,5\t1500\nann 61 1,234\n",
       }) {
    EXPECT_EQ(values_of(text), (std::vector<double>{34.5, 1500, 61, 1.234})) << text;
    EXPECT_EQ(TextTable(text).find_column("ICV"), 2U) << text;
  }
}

TEST(TextTable, ReadsBareNumbers) {
  for (const char* text : {"0.5 -0.5 0\n\n", "0,5 -0,5 0", "0.5, -0.5, 0", "0,5;-0,5;0", "0.5\t-0.5 0", "0.5,-0.5,0"})
    EXPECT_EQ(values_of(text, TextTable::Header::optional), (std::vector<double>{0.5, -0.5, 0})) << text;
}

TEST(TextTable, NamesTheLineAndTheCause) {
  for (const auto& [text, words] : std::vector<std::pair<const char*, const char*>>{
           {"id;icv\na;1,234\n", "line 2, icv: in '1,234' the ',' could mark decimals or thousands"},
           {"id;age;icv\na;3,5;1.234\n", "line 2, icv: in '1.234'"},
           {"id,age,icv\n\na,,3\n", "line 3, age: the value is missing"},
           {"id age\na NA\n", "line 2, age: the value is missing"},
           {"id age icv\na 1 2\nb 1\nc 1 2\n", "line 3 has 2 cells"},
           {"a 1 2\nb 1 2\n", "line 1 holds numbers"},
           {"id,age\na,1\nTotal,1\n", "line 3 is a row of totals"},
           {"id,age\n\"a,1\n", "line 2 opens a quotation mark"},
       }) {
    EXPECT_NE(complaint_about(text).find(words), std::string::npos) << complaint_about(text);
  }
}

}  // namespace
}  // namespace gyrus
