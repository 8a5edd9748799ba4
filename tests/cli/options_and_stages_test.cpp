#include <gtest/gtest.h>

#include <atomic>
#include <set>

#include "cli/command.h"
#include "pipeline/plan.h"
#include "pipeline/scheduler.h"

namespace gyrus::test {
namespace {

Arguments parse(const std::string& line) {
  return {{.positionals = "IN [OUT]",
           .options = {flag("-T1", ""), option("-c|--centre", "X Y", ""), option("--mov", "FILE...", ""),
                       no_effect("-seed", "N"), refused("-long", "no time points")},
           .ignore_case = true},
          split(line)};
}

std::string refusal_of(const std::string& line) {
  try {
    parse(line).number("-c");
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Options, ValuesMayStartWithADashAndListsEndAtTheNextFlag) {
  const Arguments arguments = parse("in --mov a b -t1 --centre -1 -2.5 out --mov c");
  EXPECT_TRUE(arguments.has("-T1"));
  EXPECT_EQ(arguments.number("-c", 1), -2.5);
  EXPECT_EQ(arguments.all("--mov"), split("a b c"));
  EXPECT_EQ(arguments.positionals(), split("in out"));
}

TEST(Options, RefusalsNameTheirCause) {
  EXPECT_EQ(refusal_of("-long in"), "-long is not supported: no time points");
  EXPECT_EQ(refusal_of("in -c 1"), "-c must be followed by X Y");
  EXPECT_EQ(refusal_of("in -c 1,5 2"), "-c needs a number, not '1,5'");
  EXPECT_TRUE(refusal_of("in -what").starts_with("-what is not"));
  EXPECT_TRUE(refusal_of("a b c").starts_with("'c' is one argument too many"));
  EXPECT_TRUE(refusal_of("-T1").starts_with("it needs IN"));
}

TEST(Text, AShellLineKeepsOddNamesAsText) {
  EXPECT_EQ(shell_line({"cp", "a b", "it's;$x", ""}), "cp 'a b' 'it'\\''s;$x' ''");
}

TEST(StageTable, EveryLineParsesAndEveryInputIsMadeEarlier) {
  for (const bool other : {false, true}) {
    std::set<std::string> made{"/s/mri/rawavg.mgz", "/s/surf", "/s/tmp/control.dat",
                               "/s/mri/brain.finalsurfs.manedit.mgz"};
    const StageChoices choices{other, other, other, !other, !other, other, other};
    for (const Step& step : make_steps(all_stages(choices), "/s", {"lh", "rh"})) {
      SCOPED_TRACE(shell_line(step.words));
      for (const std::string& path : step.reads) EXPECT_TRUE(made.contains(path)) << path;
      made.insert(step.writes.begin(), step.writes.end());
      EXPECT_NO_THROW(arguments_of(step));
    }
  }
}

TEST(StageTable, StepsWaitForWritersAndForReadersOfWhatTheyOverwrite) {
  const auto steps = make_steps(
      {{"a", "A", 1, "cp <x >?h.{1|2}"}, {"b", "B", 1, "cp <lh.1 >y"}, {"c", "C", 1, "cp <z >x"}}, "/s", {"lh", "rh"});
  EXPECT_EQ(steps[1].words, split("cp /s/x /s/rh.2"));
  EXPECT_EQ(prerequisites_of(steps), (std::vector<std::vector<int>>{{}, {}, {0}, {0, 1}}));
}

TEST(Scheduler, NothingStartsBeforeItsPrerequisitesOrAfterTheirFailure) {
  const std::vector<std::vector<int>> prerequisites{{}, {0}, {0}, {1, 2}, {3}};
  std::array<std::atomic<bool>, 5> done{};
  const auto task = [&](int index) {
    for (const int before : prerequisites[index]) EXPECT_TRUE(done.at(before));
    if (index == 3) throw Error("broken");
    done.at(index) = true;
  };
  EXPECT_THROW(run_in_dependency_order(prerequisites, 3, task), Error);
  EXPECT_TRUE(done[1] && done[2]);
  EXPECT_FALSE(done[4]);
}

}  // namespace
}  // namespace gyrus::test
