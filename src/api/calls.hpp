#pragma once

// The options and results of a Session's calls, declared so that each caller compiles only those that it uses.
namespace evenhand {

struct Run;
struct RunInfo;

namespace discover {
struct Library;
struct LibraryOptions;
struct Study;
struct StudyEstimate;
}  // namespace discover

namespace explorer {
class Explorer;
}

namespace laundering {
struct Analysis;
struct Corpus;
}  // namespace laundering

namespace api {

struct AuditEstimate;
struct AuditOptions;
struct AuditResult;
struct PairsResult;
struct CheckedJudge;
struct CollectedPosts;
struct CollectPostsOptions;
struct CompareOptions;
struct CompareResult;
struct CorrectionOptions;
struct DecisionsOptions;
struct Diagnosis;
struct DiscoverOptions;
struct DoctorOptions;
struct ForgetPostsOptions;
struct ForgottenPosts;
struct GateOptions;
struct GateResult;
struct HeldDataset;
struct ImportOptions;
struct ItemOptions;
struct JudgedFile;
struct JudgeFileOptions;
struct LabelledPosts;
struct LabelPostsOptions;
struct LabelSampleOptions;
struct LaunderingOptions;
struct MergeOptions;
struct MergeResult;
struct MitigateOptions;
struct MitigateResult;
struct PlannedSource;
class Report;
struct ReportOptions;
struct RescoreOptions;
struct TopicsOptions;
struct ViewOptions;

}  // namespace api
}  // namespace evenhand
