#include "app/python/Conversions.h"

#include "core/base/Refuse.h"

#include <pybind11/stl.h>

namespace kernlathe::python {
namespace {

py::object numpy(const char* name)
{
    return py::module_::import("numpy").attr(name);
}

Value integerFrom(py::handle object, const std::string& subject)
{
    const py::int_ integer(object.attr("__index__")());
    if (integer < py::int_(INT64_MIN) || integer > py::int_(UINT64_MAX))
        refuse({}, "{}: the number does not fit in 64 bits.", subject);
    return Value::ofNumber(integer > py::int_(INT64_MAX) ? Number::ofUnsigned(integer.cast<uint64_t>())
                                                         : Number::ofSigned(integer.cast<int64_t>()));
}

Value nestedValueFrom(py::handle object, const std::string& subject, int depth)
{
    constexpr int deepest = 64;
    if (depth > deepest)
        refuse({}, "{} is nested more than {} deep, which is the limit.", subject, deepest);
    if (py::isinstance<py::bool_>(object))
        return Value::ofBoolean(object.cast<bool>());
    if (py::isinstance<py::int_>(object))
        return integerFrom(object, subject);
    if (py::isinstance<py::float_>(object))
        return Value::ofNumber(Number::ofReal(object.cast<double>()));
    if (py::isinstance<py::str>(object) || py::isinstance<py::bytes>(object))
        return Value::ofText(object.cast<std::string>());
    if (py::isinstance<py::dict>(object)) {
        Value table;
        for (const auto& [name, member] : object.cast<py::dict>())
            table.set({py::str(name)}, nestedValueFrom(member, subject, depth + 1));
        return table;
    }
    if (py::isinstance<py::list>(object) || py::isinstance<py::tuple>(object)) {
        Value list = Value::ofArray({});
        for (const py::handle item : object)
            list.items.push_back(nestedValueFrom(item, subject, depth + 1));
        return list;
    }
    // NumPy's numbers.
    if (py::hasattr(object, "dtype") && py::hasattr(object, "tolist") && object.attr("dtype").attr("names").is_none())
        return nestedValueFrom(object.attr("tolist")(), subject, depth + 1);
    refuse({}, "{} cannot be a {}. Give a number, an expression, a list or a dict.", subject,
           py::type::handle_of(object).attr("__name__").cast<std::string>());
}

Type typeFrom(py::handle dtype)
{
    Type type{.size = dtype.attr("itemsize").cast<uint64_t>()};
    if (const py::object names = dtype.attr("names"); !names.is_none()) {
        type.kind = Type::Kind::Struct;
        for (const py::handle name : names) {
            const py::tuple field = dtype.attr("fields")[name];
            type.fields.push_back({name.cast<std::string>(), field[1].cast<uint64_t>(), typeFrom(field[0])});
        }
        return type;
    }
    if (const py::object base = dtype.attr("base"); !base.is(dtype)) {
        type = typeFrom(base);
        for (const py::handle length : dtype.attr("shape")[py::slice(py::none(), py::none(), py::int_(-1))])
            type = arrayType(type, length.cast<uint64_t>());
        return type;
    }
    const auto kind = dtype.attr("kind").cast<char>();
    const uint64_t lanes = kind == 'c' ? 2 : 1;
    const std::optional<Scalar> scalar =
        kind == 'b' ? Scalar::Bool : scalarWith(8 * type.size / lanes, kind == 'f' || kind == 'c', kind == 'i');
    if (!scalar || std::string_view("biufc").find(kind) == std::string_view::npos ||
        !dtype.attr("isnative").cast<bool>())
        return type;
    return lanes == 1 ? scalarType(*scalar) : vectorType(*scalar, lanes);
}

/// Goes through arrays and vectors to what NumPy has as an item, and adds the axes on the way.
Type itemWithin(const Type& type, std::vector<uint64_t>& axes)
{
    if (type.kind != Type::Kind::Array && type.kind != Type::Kind::Vector)
        return type;
    const bool isPaddedWithin = type.kind == Type::Kind::Vector && type.count == 3 && !axes.empty();
    axes.push_back(isPaddedWithin ? type.size / sizeOf(type.scalar) : type.count);
    return type.kind == Type::Kind::Array ? itemWithin(type.item(), axes) : scalarType(type.scalar);
}

} // namespace

Value valueFrom(py::handle object, const std::string& subject)
{
    return nestedValueFrom(object, subject, 0);
}

CallerArray callerArrayOf(const py::buffer& array)
{
    const py::object dtype = array.attr("dtype");
    CallerArray described{typeFrom(dtype), array.attr("shape").cast<std::vector<uint64_t>>()};
    described.item.name =
        described.item.kind == Type::Kind::Scalar ? numpyNameOf(described.item.scalar) : std::string(py::str(dtype));
    if (dtype.attr("hasobject").cast<bool>())
        described.item.kind = Type::Kind::Opaque;
    // Without a format, which NumPy cannot give for every dtype.
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_SIMPLE) != 0)
        throw py::error_already_set();
    described.bytes = {static_cast<const std::byte*>(view.buf), static_cast<size_t>(view.len)};
    PyBuffer_Release(&view);
    return described;
}

py::object dtypeOf(const Type& type)
{
    std::vector<uint64_t> axes;
    const Type item = itemWithin(type, axes);
    if (!axes.empty())
        return numpy("dtype")(py::make_tuple(dtypeOf(item), py::tuple(py::cast(axes))));
    if (!item.isRecord())
        return numpy("dtype")(item.isNumeric() ? numpyNameOf(item.scalar) : fmt::format("V{}", item.size));
    py::list names;
    py::list formats;
    py::list offsets;
    for (const Field& field : namedFieldsOf(item)) {
        names.append(field.name);
        formats.append(dtypeOf(field.type));
        offsets.append(field.offset);
    }
    return numpy("dtype")(py::dict(py::arg("names") = names, py::arg("formats") = formats, py::arg("offsets") = offsets,
                                   py::arg("itemsize") = item.size));
}

std::vector<uint64_t> numpyAxesOf(const Shape& shape)
{
    std::vector<uint64_t> within;
    itemWithin(shape.element, within);
    std::vector<uint64_t> axes(shape.extent.rbegin(), shape.extent.rend());
    axes.insert(axes.end(), within.begin(), within.end());
    return axes;
}

py::buffer emptyArrayFor(const Shape& shape)
{
    std::vector<uint64_t> within;
    return numpy("empty")(numpyAxesOf(shape), dtypeOf(itemWithin(shape.element, within)));
}

} // namespace kernlathe::python
