// Two small libraries in one file, bound with pybind11 or, with -DWITH_NANOBIND, with nanobind.
#ifdef WITH_NANOBIND
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
namespace py = nanobind;
#define MODULE NB_MODULE
#define FIELD def_rw
#define READ_ONLY def_prop_ro
#define ARITHMETIC py::is_arithmetic()
#define IMPORT py::module_::import_
#else
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
namespace py = pybind11;
#define MODULE PYBIND11_MODULE
#define FIELD def_readwrite
#define READ_ONLY def_property_readonly
#define ARITHMETIC py::arithmetic()
#define IMPORT py::module_::import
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

enum Level { Low = 1, High = 2 };
enum class Unit { Metre, Foot };
struct Dot {
  double x;
};
struct Line {
  Dot start;
};
struct Arrow : Line {};

// Installed as geo/_geo, this one puts its classes into the package above it.
MODULE(_geo, m) {
  py::module_ geo = IMPORT("geo");
  geo.attr("SCALE") = 2.5;
  py::enum_<Level>(geo, "Level", ARITHMETIC).value("Low", Low).value("High", High);
  py::enum_<Unit>(geo, "Unit").value("Metre", Unit::Metre).value("Foot", Unit::Foot);
  py::class_<Dot>(geo, "Dot").def(py::init<>()).FIELD("x", &Dot::x);
  py::class_<Line>(geo, "Line").def(py::init<>()).READ_ONLY("start", [](const Line &l) { return l.start; });
  py::class_<Arrow, Line>(geo, "Arrow").def(py::init<>());

  geo.def("centre", [](const Line &line) { return line.start; }, "line"_a);
  geo.def("ends", [](const Line &line) { return std::vector<Dot>{line.start}; }, "line"_a);
  geo.def("aim", [](const Arrow &arrow) { return arrow; }, "arrow"_a);
  geo.def("total", [](std::vector<Dot> dots) { return dots.size(); }, "dots"_a);
  geo.def("size", [](const Dot &) { return 0; }, "of"_a);
  geo.def("size", [](const Line &) { return string("long"); }, "of"_a);

  geo.def("mix", [](int a, int b) { return a + b; }, "arg1"_a, "arg2"_a);
  geo.def("shift", [](int a, int b) { return a + b; }, "x"_a, "arg1"_a);
  geo.def("window", [](int a, int b) { return b - a; }, "start"_a = 0, "stop"_a);
  geo.def("smooth", [](int a, int b, int c) { return a + b + c; }, "data"_a, "lambda"_a = 1, "order"_a = 2);
  geo.def("pick", [](int a, int b) { return a + b; }, "data"_a, py::kw_only(), "in"_a = 1);

  geo.def_submodule("io").def("read", [](string) { return Dot(); }, "text"_a);
}
