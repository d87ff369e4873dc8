// One small library, bound with pybind11 or, with -DWITH_NANOBIND, with nanobind.
#ifdef WITH_NANOBIND
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
namespace py = nanobind;
#define MODULE NB_MODULE
#define FIELD def_rw
#define READ_ONLY def_prop_ro
#else
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
namespace py = pybind11;
#define MODULE PYBIND11_MODULE
#define FIELD def_readwrite
#define READ_ONLY def_property_readonly
#endif

using namespace py::literals;
using std::string;

namespace detail {
template <class A, class B> struct Unbound {};
}  // namespace detail

enum class Mode { Fast = 0, Safe = 1 };
struct Box {
  struct Lid {};
  int width, height;
  string label;
  Box(int width, int height) : width(width), height(height) {}
};
struct Crate : Box {
  explicit Crate(int side) : Box(side, side) {}
};

MODULE(shapes, m) {
  m.attr("LIMIT") = 64;
  py::enum_<Mode>(m, "Mode").value("Fast", Mode::Fast).value("Safe", Mode::Safe);

  py::class_<Box> box(m, "Box", "A rectangle with a \"label\".");
  py::class_<Box::Lid>(box, "Lid").def(py::init<>());
  box.def(py::init<int, int>(), "width"_a, "height"_a = 1)
      .FIELD("label", &Box::label)
      .READ_ONLY("area", [](const Box &b) { return b.width * b.height; })
      .def("grow", [](const Box &b, int by) { return Box(b.width + by, b.height + by); }, "by"_a)
      .def("lid", [](const Box &) { return Box::Lid(); })
      .def("list", [](const Box &b) { return std::vector<int>{b.width, b.height}; })
      .def("__len__", [](const Box &b) { return b.width; })
      .def("__eq__", [](const Box &a, const Box &b) { return a.width == b.width; }, py::is_operator())
      .def_static("square", [](int side) { return Box(side, side); }, "side"_a);
  py::class_<Crate, Box>(m, "Crate").def(py::init<int>(), "side"_a);

  m.def("load", [](string, int version) { return version < 0; }, "path"_a, "version"_a = -1, "Read a file.");
  m.def("blend", [](double base, double weight) { return base * weight; }, "base"_a, "weight"_a);
  m.def("clip", [](int value, int limit) { return value < limit ? value : limit; }, "value"_a, "limit"_a = 10);
  m.def("join", [](std::vector<string> parts, string sep) { return parts.at(0) + sep; }, "parts"_a,
        py::kw_only(), "sep"_a = ", (");
  m.def("pack", [](const Box &, Mode mode, std::optional<int>) { return mode; }, "box"_a,
        "mode"_a = Mode::Safe, "depth"_a = py::none());
  m.def("twice", [](int value) { return 2 * value; }, "value"_a);
  m.def("twice", [](string value) { return value + value; }, "value"_a);
  m.def("add", [](int a, int b) { return a + b; });
  m.def("span", [](int from, int to) { return to - from; }, "from"_a, "to"_a);
  m.def("inspect", [](detail::Unbound<int, char> *) {}, "handle"_a);
  m.def("_is_ready", [] { return true; });

  m.def_submodule("units").def("inches", [](const Box &b) { return b.width / 2.54; }, "box"_a);
}
