#include "core/base/Limits.h"
#include "core/protocol/Messages.h"
#include "tests/fuzz/Targets.h"
#include "tests/support/Support.h"

#include <random>

using namespace kernlathe;
using namespace kernlathe::test;

/// The quick, seeded form of the fuzzers.
class ParsersTest : public QObject {
    Q_OBJECT

    static std::string mutated(std::string bytes, std::mt19937& random)
    {
        for (uint32_t changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
            const size_t at = random() % bytes.size();
            switch (random() % 4) {
            case 0: bytes[at] = static_cast<char>(random()); break;
            case 1: bytes[at] = bytes[random() % bytes.size()]; break;
            case 2: bytes.erase(at, random() % 8); break;
            default: bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 24));
            }
        }
        return bytes;
    }

private Q_SLOTS:
    void damagedInputIsParsedOrRefused()
    {
        for (const FuzzTarget& target : fuzzTargets()) {
            std::mt19937 random(11);
            for (const std::string& seed : target.seeds) {
                QCOMPARE(target.name + refusalOf([&] { target.parse(seed); }), target.name + "(nothing was refused)");
                for (int round = 0; round < target.rounds; ++round) {
                    const std::string bytes = mutated(seed, random);
                    try {
                        refusalOf([&] { target.parse(bytes); });
                    } catch (const std::exception& other) {
                        QFAIL(qPrintable(QString("%1: %2 on %3")
                                             .arg(target.name.c_str(), other.what(),
                                                  QByteArray::fromStdString(bytes).toPercentEncoding())));
                    }
                }
            }
        }
    }

    void aDeeplyNestedMessageIsRefused()
    {
        const auto refusalAt = [](int depth) {
            Type type = scalarType(Scalar::Int);
            for (int level = 0; level < depth; ++level) {
                Type outer{.kind = Type::Kind::Struct};
                outer.fields.push_back({"inner", 0, std::move(type)});
                type = std::move(outer);
            }
            const std::string bytes = message::encode(Program{.types = {{"S", type}}});
            return refusalOf([&] { message::decode(bytes); });
        };
        QCOMPARE(refusalAt(limits::structDepth), "(nothing was refused)");
        VERIFY_HAS(refusalAt(1000), "nested too deeply");
    }
};

static const Suite parsersSuite = Suite::of<ParsersTest>();
#include "ParsersTest.moc"
