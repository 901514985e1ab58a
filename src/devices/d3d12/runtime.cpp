#include "devices/d3d12/runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>

#include "support/error.h"
#include "support/library.h"
#include "support/printable.h"

namespace tilecheck::d3d12 {
namespace {

#ifdef _WIN32
constexpr std::string_view kNeed = "Direct3D 12 needs its libraries";
#else
constexpr std::string_view kNeed = "Direct3D 12 needs Windows or WSL";
#endif

namespace fs = std::filesystem;

// WSL mounts its libraries at /usr/lib/wsl/lib.
constexpr std::string_view kWslFolder = "/wsl/lib";

// The headers only declare these, and their library is not there for every target.
constexpr GUID kDebugClass = {
    0xf2352aeb, 0xdd84, 0x49fe, {0xb9, 0x7b, 0xa9, 0xdc, 0xfd, 0xcc, 0x1b, 0x4f}};
constexpr GUID kSdkConfigurationClass = {
    0x7cda6aca, 0xa03e, 0x49c8, {0x94, 0x58, 0x03, 0x34, 0xd2, 0x0e, 0x07, 0xce}};
constexpr GUID kGraphicsAdapters = {
    0x0c9ece4d, 0x2f6e, 0x4f01, {0x8c, 0x96, 0xe8, 0x9e, 0x33, 0x1b, 0x47, 0xb1}};

void require(HRESULT result, std::string_view what) {
  if (FAILED(result)) throw Unavailable(fmt::format("{}: {}", what, describe_result(result)));
}

struct Adapter {
  Com<IDXCoreAdapter> adapter;
  job::DeviceInfo info;
  bool hardware = true;
};

Adapter describe_adapter(const Com<IDXCoreAdapter>& adapter, std::uint32_t number) {
  Adapter found{adapter, {.name = fmt::format("d3d12:{}", number)}};
  adapter->GetProperty(DXCoreAdapterProperty::IsHardware, &found.hardware);
  std::size_t length = 0;
  adapter->GetPropertySize(DXCoreAdapterProperty::DriverDescription, &length);
  std::string text(length, '\0');
  adapter->GetProperty(DXCoreAdapterProperty::DriverDescription, length, text.data());
  found.info.description = printable(text.substr(0, text.find('\0')));
  std::uint64_t version = 0;
  adapter->GetProperty(DXCoreAdapterProperty::DriverVersion, &version);
  found.info.driver = fmt::format("{}.{}.{}.{}", version >> 48, version >> 32 & 0xFFFF,
                                  version >> 16 & 0xFFFF, version & 0xFFFF);
  return found;
}

// Hardware comes first, and the fastest first.
std::vector<Adapter> find_adapters() {
  using CreateFactory = HRESULT(WINAPI*)(REFIID, void**);
  const Library dxcore = Library::load(Library::file_name("dxcore"), kNeed);
  Com<IDXCoreAdapterFactory> factory;
  require(dxcore.get<CreateFactory>("DXCoreCreateAdapterFactory")(IID_PPV_ARGS(&factory)),
          "cannot start DXCore");
  Com<IDXCoreAdapterList> list;
  require(factory->CreateAdapterList(1, &kGraphicsAdapters, IID_PPV_ARGS(&list)),
          "cannot list the Direct3D 12 adapters");
  const std::array order = {DXCoreAdapterPreference::Hardware,
                            DXCoreAdapterPreference::HighPerformance};
  require(list->Sort(order.size(), order.data()), "cannot sort the Direct3D 12 adapters");
  std::vector<Adapter> adapters;
  for (std::uint32_t number = 0; number < list->GetAdapterCount(); ++number) {
    Com<IDXCoreAdapter> adapter;
    require(list->GetAdapter(number, IID_PPV_ARGS(&adapter)), "cannot get a Direct3D 12 adapter");
    adapters.push_back(describe_adapter(adapter, number));
  }
  return adapters;
}

Adapter choose_adapter(const std::optional<std::string>& wanted) {
  const std::vector<Adapter> adapters = find_adapters();
  if (adapters.empty()) throw Unavailable("this machine has no Direct3D 12 adapter");
  const std::string name = "d3d12:" + wanted.value_or("0");
  std::string others;
  for (Adapter adapter : adapters) {
    if (wanted == "warp" && !adapter.hardware) adapter.info.name = name;
    if (adapter.info.name == name) return adapter;
    others += fmt::format("{}{} ({})", others.empty() ? "" : ", ", adapter.info.name,
                          adapter.info.description);
  }
  throw Unavailable(fmt::format("this machine has no {}; it has {}", name, others));
}

fs::path existing_file(const fs::path& path, std::string_view option) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    throw InputError(fmt::format("{}: there is no file {}", option, path.string()));
  }
  return fs::absolute(path).lexically_normal();
}

// The calls that come before a device. They go to the Agility SDK's own factory if there is one,
// and otherwise to the system's runtime.
class DeviceMaker {
 public:
  explicit DeviceMaker(const Library& runtime) : runtime_(runtime) {}

  // Unlike exports from the executable, a factory takes any folder, and reports a bad one at once.
  std::uint32_t use_sdk(const Library& core, const fs::path& folder) {
    const std::uint32_t version = *core.get<const std::uint32_t*>("D3D12SDKVersion");
    Com<ID3D12SDKConfiguration1> configuration;
    require(runtime_.get<PFN_D3D12_GET_INTERFACE>("D3D12GetInterface")(
                kSdkConfigurationClass, IID_PPV_ARGS(&configuration)),
            "this system's Direct3D 12 cannot load an Agility SDK from a folder");
    const std::string path = (folder / "").string();
    require(configuration->CreateDeviceFactory(version, path.c_str(), IID_PPV_ARGS(&factory_)),
            fmt::format("cannot use Agility SDK {} in {} (a preview needs Developer Mode)", version,
                        path));
    return version;
  }

  void enable_debug_layer() {
    // WSL ships no debug layer, and some of its versions crash when they are asked for one.
    if (!factory_ &&
        fs::weakly_canonical(runtime_.path()).parent_path().string().ends_with(kWslFolder)) {
      throw Unavailable(
          "WSL's Direct3D 12 has no debug layer; leave out --validate, or use the Windows build");
    }
    Com<ID3D12Debug> debug;
    require(factory_ ? factory_->GetConfigurationInterface(kDebugClass, IID_PPV_ARGS(&debug))
                     : runtime_.get<PFN_D3D12_GET_INTERFACE>("D3D12GetInterface")(
                           kDebugClass, IID_PPV_ARGS(&debug)),
            "the Direct3D 12 debug layer is not installed");
    debug->EnableDebugLayer();
  }

  HRESULT enable_experimental_shader_models() {
    using Enable = HRESULT(WINAPI*)(UINT, const IID*, void*, UINT*);
    const IID* const feature = &D3D12ExperimentalShaderModels;
    if (factory_) return factory_->EnableExperimentalFeatures(1, feature, nullptr, nullptr);
    return runtime_.get<Enable>("D3D12EnableExperimentalFeatures")(1, feature, nullptr, nullptr);
  }

  Com<ID3D12Device> create(const Adapter& adapter) {
    constexpr D3D_FEATURE_LEVEL kLevel = D3D_FEATURE_LEVEL_11_0;
    Com<ID3D12Device> device;
    require(factory_ ? factory_->CreateDevice(adapter.adapter.Get(), kLevel, IID_PPV_ARGS(&device))
                     : runtime_.get<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice")(
                           adapter.adapter.Get(), kLevel, IID_PPV_ARGS(&device)),
            fmt::format("cannot make a Direct3D 12 device on {}", adapter.info.description));
    return device;
  }

 private:
  Library runtime_;
  Com<ID3D12DeviceFactory> factory_;
};

std::string core_file_name() {
#ifdef _WIN32
  return "D3D12Core.dll";
#else
  return Library::file_name("d3d12core");
#endif
}

}  // namespace

std::string describe_result(HRESULT result) {
  constexpr std::array<std::pair<HRESULT, std::string_view>, 11> kNames = {{
      {S_OK, "S_OK"},
      {E_FAIL, "E_FAIL"},
      {E_INVALIDARG, "E_INVALIDARG"},
      {E_NOINTERFACE, "E_NOINTERFACE"},
      {E_NOTIMPL, "E_NOTIMPL"},
      {E_OUTOFMEMORY, "E_OUTOFMEMORY"},
      {DXGI_ERROR_UNSUPPORTED, "DXGI_ERROR_UNSUPPORTED"},
      {DXGI_ERROR_DEVICE_REMOVED, "DXGI_ERROR_DEVICE_REMOVED"},
      {DXGI_ERROR_DEVICE_HUNG, "DXGI_ERROR_DEVICE_HUNG"},
      {DXGI_ERROR_DEVICE_RESET, "DXGI_ERROR_DEVICE_RESET"},
      {DXGI_ERROR_DRIVER_INTERNAL_ERROR, "DXGI_ERROR_DRIVER_INTERNAL_ERROR"},
  }};
  const auto* const known = std::find_if(kNames.begin(), kNames.end(),
                                         [&](const auto& entry) { return entry.first == result; });
  return fmt::format("{} ({:#010x})", known == kNames.end() ? "HRESULT" : known->second,
                     static_cast<std::uint32_t>(result));
}

OpenedDevice open_runtime(const Options& options) {
  std::optional<fs::path> core_file;
  std::optional<fs::path> warp_file;
  if (options.agility_sdk) {
    core_file = existing_file(fs::path(*options.agility_sdk) / core_file_name(), "--agility-sdk");
  }
  if (options.warp_library) warp_file = existing_file(*options.warp_library, "--warp");

  OpenedDevice opened;
  std::optional<std::uint32_t> sdk_version;
  std::map<std::string, std::string> details;
  const auto note = [&](const std::string& key, const std::string& value) {
    details[key] = printable(value);
    if (options.verbose) fmt::print(stderr, "d3d12: {}: {}\n", key, details[key]);
  };

  const Library runtime = Library::load(Library::file_name("d3d12"), kNeed);
  note("runtime_library", runtime.path());
  DeviceMaker maker(runtime);
  if (core_file) {
    const Library core = Library::load(*core_file, kNeed);
    note("sdk_library", core.path());
    sdk_version = maker.use_sdk(core, core_file->parent_path());
  }
  // The runtime asks for WARP by name, and so gets the one that is loaded already.
  if (warp_file) Library::load(*warp_file, kNeed);
  if (options.debug_layer) maker.enable_debug_layer();
  // Without them a device can still run released shader models.
  const HRESULT experimental = maker.enable_experimental_shader_models();
  opened.experimental = SUCCEEDED(experimental);
  note("experimental_shader_models",
       opened.experimental ? "enabled" : "refused: " + describe_result(experimental));

  const Adapter adapter = choose_adapter(options.adapter);
  opened.device = maker.create(adapter);
  if (!adapter.hardware) {
    const auto warp = Library::already_loaded(Library::file_name("d3d10warp"));
    if (warp) note("warp_library", warp->path());
  }
  // The system's runtime takes the place of an older SDK, so the device has the last word.
  if (const auto configuration = query_interface<ID3D12DeviceConfiguration>(opened.device.Get())) {
    const UINT version =
        returned_by(configuration.Get(), &ID3D12DeviceConfiguration::GetDesc).SDKVersion;
    if (version != 0) sdk_version = version;
  }
  note("sdk_version", sdk_version ? std::to_string(*sdk_version) : "unknown");
  opened.sdk = find_sdk(sdk_version);

  opened.serialize_root_signature = runtime.get<PFN_D3D12_SERIALIZE_VERSIONED_ROOT_SIGNATURE>(
      "D3D12SerializeVersionedRootSignature");
  opened.info = adapter.info;
  opened.info.details = std::move(details);
  return opened;
}

std::vector<job::DeviceInfo> list_adapters() {
  std::vector<job::DeviceInfo> found;
  try {
    for (Adapter& adapter : find_adapters()) {
      if (!adapter.hardware) adapter.info.name = "d3d12:warp";
      found.push_back(std::move(adapter.info));
    }
  } catch (const Unavailable&) {
    return {};
  }
  return found;
}

}  // namespace tilecheck::d3d12
