#include "options.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cctype>

#include "console.h"
#include "io/image/layers.h"
#include "io/shot/schema.h"

namespace tyndall::cli {
namespace {

constexpr int kUsageError = 2;
constexpr int kMaxThreads = 1024;
constexpr int kMaxCount = 100000;

// The names that a key takes. The shot refuses any other, with a hint at the nearest.
std::vector<std::string> choices_of(const char* key) {
  const auto& choices = io::find_key(key).info.choices;
  return {choices.begin(), choices.end()};
}

class Parser {
 public:
  explicit Parser(Arguments& arguments) : arguments_(arguments) {
    app.set_version_flag("--version", "tyndall " TYNDALL_VERSION, "Print the version");
    app.require_subcommand(0, 1);
    add_render(*app.add_subcommand("render", "Add a shot's light to its plate"));
    add_rays(*app.add_subcommand("rays", "Add screen-space rays to one picture"));
    add_inspect(*app.add_subcommand("inspect", "Show what is understood of an image or a model"));
    add_init(*app.add_subcommand("init", "Write a shot file that puts a first shaft in a plate"));
    add_check(*app.add_subcommand("check", "Test whether a shot's depth, camera and shadow maps line up"));
    add_view(*app.add_subcommand("view", "Open a shot in the viewer"));
    add_farm(*app.add_subcommand("farm", "Send a shot's missing frames to Slurm, or write an Open Job Description"));
    add_farm_task(*app.add_subcommand("farm-task", "Render some frames of a farm job, as its nodes do"));
    add_bench(*app.add_subcommand("bench", "Time a shot's light pass, in memory"));
    app.add_subcommand("parameters", "List the shot file's keys, as Markdown");
    app.add_subcommand("manual", "Print the manual page, as roff");
    CLI::App& completion = *app.add_subcommand("completion", "Print a shell's completion script");
    one_of(completion.add_option("shell", arguments_.shell, "bash, zsh or fish")->required(), {"bash", "zsh", "fish"});
  }

  [[nodiscard]] CommandOutline outline(const CLI::App& command) const {
    CommandOutline result{command.get_name(), command.get_description(), {}, {}};
    for (const CLI::Option* option : command.get_options()) {
      if (option != command.get_help_ptr()) result.options.push_back(outline(*option));
    }
    for (const CLI::App* below : command.get_subcommands({})) result.commands.push_back(outline(*below));
    return result;
  }

  CLI::App app{"Tyndall adds volumetric light to rendered pictures.", "tyndall"};

 private:
  [[nodiscard]] OptionOutline outline(const CLI::Option& option) const {
    OptionOutline result{{}, {}, {}, option.get_description(), option.get_required(), option.get_expected_max() > 1};
    for (const std::string& name : option.get_snames()) result.names.push_back("-" + name);
    for (const std::string& name : option.get_lnames()) result.names.push_back("--" + name);
    if (option.get_items_expected_max() > 0) {
      const std::string type = result.names.empty() ? option.get_name() : option.get_type_name();
      for (const unsigned char letter : type.substr(0, type.find(':')))
        result.value += static_cast<char>(std::toupper(letter));
    }
    if (choices_.contains(&option)) result.choices = choices_.at(&option);
    return result;
  }

  CLI::Option* one_of(CLI::Option* option, const std::vector<std::string>& choices) {
    choices_[option] = choices;
    return option->type_name("NAME")->check(CLI::IsMember(choices));
  }

  static CLI::Option* add_count(CLI::App& command, const char* name, int& count, const char* help, int least,
                                int most) {
    return command.add_option(name, count, help)->type_name("N")->check(CLI::Range(least, most).description(""));
  }

  static CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values, const char* type,
                               const std::string& help) {
    return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  void add_look(CLI::App& command) {
    add_list(command, "--set", arguments_.assignments, "KEY=VALUE", "Change a key of the shot file; may be repeated");
    choices_[command
                 .add_option("--quality", arguments_.quality,
                             "preview, final (the default), or the slow and exact reference")
                 ->type_name("NAME")] = choices_of("render.quality");
  }

  void add_machine(CLI::App& command) {
    one_of(
        command.add_option("--device", arguments_.device, "auto (the default: whichever finishes sooner), cpu or cuda"),
        {"auto", "cpu", "cuda"});
    add_count(command, "--threads", arguments_.job.threads, "How many threads; 0 (the default) is one for each core", 0,
              kMaxThreads);
  }

  CLI::Option* add_frames(CLI::App& command) {
    return command.add_option("--frames", arguments_.frames, "Such as 3, 1-10 or 1-10x2, with commas between")
        ->type_name("LIST");
  }

  void add_shot(CLI::App& command) {
    command.add_option("shot", arguments_.shot, "The shot file")->required()->type_name("FILE");
    add_frames(command);
    choices_[command
                 .add_option("--method", arguments_.method,
                             "epipolar (the default), march, shadow_volume, radial or billboard")
                 ->type_name("NAME")] = choices_of("render.method");
    add_look(command);
    // Its choices are this processor's, and so have no place in a package's manual.
    command.add_option("--vector-target", arguments_.job.vector_target, "The instruction set; the fastest by default")
        ->type_name("NAME")
        ->check(CLI::IsMember(vector_targets()));
  }

  CLI::Option* add_outputs(CLI::App& command, const std::string& help) {
    return add_list(command, "-o,--output", arguments_.outputs, "FILE", help);
  }

  CLI::Option* add_wedges(CLI::App& command) {
    return add_list(command, "--wedge", arguments_.wedges, "KEY=A,B,C",
                    "Make a contact sheet of a key's values; may be repeated");
  }

  void add_pass(CLI::App& command) {
    one_of(command.add_option("--pass", arguments_.pass, "composite (the default), or the light alone"),
           {"composite", "light"});
  }

  void add_products(CLI::App& command) {
    add_outputs(command,
                "An EXR, PNG, JPEG, TIFF, DPX or TGA file, or a sequence such as out.####.exr; may be repeated")
        ->required();
    add_pass(command);
    one_of(add_list(command, "--layers", arguments_.layers, "NAME", "Layers to add to an EXR, with commas between"),
           io::kLayerChoices)
        ->delimiter(',');
  }

  void add_render(CLI::App& command) {
    add_products(command);
    command.add_flag("--skip-existing", arguments_.skip_existing, "Leave out frames whose outputs are there");
    add_wedges(command)->excludes("--layers", "--skip-existing");
    add_shot(command);
    add_machine(command);
  }

  void add_rays(CLI::App& command) {
    command.add_option("image", arguments_.shot, "The picture")->required()->type_name("FILE");
    add_outputs(command, "An EXR, PNG, JPEG, TIFF, DPX or TGA file; may be repeated")->required();
    command
        .add_option("--center", arguments_.rays["center"],
                    "Shares of the frame from its top left; by default, the brightest source")
        ->type_name("X,Y");
    for (const std::string key : {"exposure", "decay", "density", "weight", "samples", "threshold"}) {
      command.add_option("--" + key, arguments_.rays[key], std::string(io::find_key("rays." + key).info.help))
          ->type_name("NUMBER");
    }
    add_pass(command);
    add_look(command);
    add_machine(command);
  }

  void add_inspect(CLI::App& command) {
    command.add_option("image", arguments_.image, "A file or a sequence")->required()->type_name("FILE");
    command.add_flag("--json", arguments_.json, "As JSON");
  }

  void add_init(CLI::App& command) {
    command.add_option("plate", arguments_.image, "A file or a sequence; or a glTF, FBX, OBJ or PLY file")
        ->required()
        ->type_name("FILE");
    command.add_option("-o,--output", arguments_.shot, "The shot file; by default, shot.toml")->type_name("FILE");
    command.add_option("--depth", arguments_.depth, "The depth pass, if it is not in the plate; or the scene's model")
        ->type_name("FILE");
    command.add_option("--channel", arguments_.channel, "The depth channel, where there is doubt")->type_name("NAME");
    command.add_option("--layer", arguments_.layer, "The colour layer, where there is doubt")->type_name("NAME");
    command.add_flag("--force", arguments_.force, "Replace the shot file if it exists");
  }

  void add_check(CLI::App& command) {
    add_outputs(command, "The diagnostic picture; SHOT.check.png by default");
    add_wedges(command);
    add_shot(command);
    add_machine(command);
  }

  // Only listed here: the viewer reads its own arguments.
  void add_view(CLI::App& command) {
    command.add_option("shot", arguments_.shot, "The shot file; `tyndall view --help` has the rest")->type_name("FILE");
  }

  void add_farm(CLI::App& command) {
    FarmOptions& farm = arguments_.farm;
    add_products(command);
    add_shot(command);
    one_of(command.add_option("--device", arguments_.device, "What every node renders on: cpu (the default) or cuda"),
           {"cpu", "cuda"});
    add_count(command, "--threads", arguments_.job.threads, "How many cores to ask for, for each task", 0, kMaxThreads);
    add_count(command, "--chunk", farm.chunk, "Frames in a task; by default 10, or enough for 1000 tasks at most", 1,
              kMaxCount);
    command.add_flag("--wait", farm.wait, "Show progress until the frames are there");
    add_count(command, "--at-once", farm.slurm.at_once, "The most tasks that Slurm may run together", 1, kMaxCount);
    add_list(command, "--sbatch", farm.slurm.sbatch, "OPTION",
             "One for sbatch, as in --sbatch=--partition=comp; may be repeated")
        ->check([](const std::string& option) -> std::string {
          return option.starts_with('-')
                     ? ""
                     : "write each of sbatch's options as one word, as in --sbatch=--partition=comp";
        });
    command
        .add_option("--openjd", farm.openjd,
                    "Write this Open Job Description template, in place of submitting to Slurm")
        ->type_name("FILE")
        ->excludes("--wait", "--at-once", "--sbatch");
    command
        .add_option("--job-folder", farm.jobs,
                    "Where frozen shots and logs go; by default, tyndall-farm beside the output")
        ->type_name("FOLDER");
    command.add_flag("--dry-run", farm.dry_run, "Check the shot and list the missing frames, and write nothing")
        ->excludes("--wait");
  }

  void add_farm_task(CLI::App& command) {
    command.add_option("job", arguments_.shot, "The job's folder")->required()->type_name("FOLDER");
    add_frames(command)->required();
    add_count(command, "--threads", arguments_.job.threads, "How many threads; by default, as the job says", 0,
              kMaxThreads);
    command
        .add_option("--openjd", arguments_.farm.openjd, "The path mapping rules of the Open Job Description session")
        ->type_name("FILE");
  }

  void add_bench(CLI::App& command) {
    add_count(command, "--runs", arguments_.runs, "How many timed runs follow the warm-up", 1, kMaxCount)
        ->capture_default_str();
    add_shot(command);
    add_machine(command);
  }

  Arguments& arguments_;
  std::map<const CLI::Option*, std::vector<std::string>> choices_;
};

}  // namespace

std::optional<int> parse(int argc, char** argv, Arguments& arguments) {
  Parser parser(arguments);
  CLI::App& app = parser.app;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    print_error(fmt::format("{}; see `tyndall {}--help`", error.what(), command));
    return kUsageError;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kUsageError;
  }
  arguments.command = app.get_subcommands().front()->get_name();
  return std::nullopt;
}

CommandOutline outline() {
  Arguments unused;
  const Parser parser(unused);
  return parser.outline(parser.app);
}

}  // namespace tyndall::cli
