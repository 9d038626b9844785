#pragma once

#include "core/language/optimise/Integers.h"
#include "core/language/optimise/Listing.h"
#include "core/language/optimise/Subject.h"

#include <list>

namespace kernlathe::optimise {

/// Writes a kernel's body anew for some of its work-items, and works out on the way what can be known without data.
/// Functions are inlined, counted loops may be unrolled, and tests that are decided are left out. Each side effect
/// becomes a statement, in the original order. Each float expression keeps its form.
///
/// It throws an Error, with the place and the reason, for what it cannot follow. Statements.cpp, Loops.cpp,
/// Expressions.cpp, Operators.cpp, Locations.cpp and Calls.cpp each hold a part of it.
class Evaluator {
public:
    struct Settings {
        uint64_t constants = 0; ///< A bit for each argument whose value is taken from the facts.
        uint64_t unroll = 0;
        bool selects = false;
        std::set<size_t> readOnly; ///< The parameters whose data no work-item writes.
        bool shares = false;       ///< Full loops get a counter whose name is the same for each work-item.
    };

    /// What the work-items so far have shown.
    struct Findings {
        std::vector<MemoryAccess> accesses;
        std::set<std::pair<size_t, Affine>> written; ///< The elements that are certainly stored.
        uint64_t sizes = 0;                          ///< A bit for each argument that steers addresses or loops.
        std::optional<Diagnostic> obstacle;          ///< Why its work-items cannot be given to others.
        std::optional<Wide> rowLength;               ///< A constant that the first id is divided by.
        std::set<uint64_t> rounds;                   ///< Of the counted loops.
        double allRounds = 0;      ///< The most that the loops of the new code make together. It can be infinite.
        bool hasBuiltIns = false;  ///< That Settings::selects would change.
        bool asksForRange = false; ///< It calls get_global_size or get_global_offset.
    };

    Evaluator(const Subject& subject, Unknowns& unknowns, Names& names, Settings settings);

    /// For the work-item with those ids, which count from the range's offset. Without them, it asks the driver.
    /// Each access of data is a placeholder in the text; see Placeholders.h.
    Listing evaluate(const std::optional<std::array<Affine, 3>>& ids);

    const Findings& findings() const { return m_findings; }
    /// The constant tables and samplers. They must stand at the top of the kernel.
    const Listing& tables() const { return m_tables; }

private:
    /// Something that can be read or assigned to.
    struct Location {
        Value whole;                             ///< Its text, and what is known of its address.
        clang::QualType type;                    ///< Of the whole.
        std::string lanes;                       ///< Such as ".xy", if only a part of a vector is meant.
        const clang::VarDecl* tracked = nullptr; ///< If it is a variable of the State.
        const clang::Expr* contents = nullptr;   ///< Its initializer, if it is never changed.
        bool isShared = false;                   ///< It may change through a pointer.
    };

    /// A place that jumps go to.
    struct Target {
        std::string jump;
        std::string label;
        State state{false};
        int jumps = 0;
        std::string result; ///< Of a function: the variable for its value.
        std::optional<Known> returned;
    };

    struct Condition {
        Value value;
        State ifTrue;
        State ifFalse;
    };

    /// A loop whose variable moves by a constant step towards a bound.
    struct Counter {
        const clang::VarDecl* variable = nullptr;
        Known first;
        Wide step = 0;
        Bounds bounds;
        std::optional<Wide> rounds;
    };

    // Statements.cpp
    void execute(const clang::Stmt* statement);
    void executeIf(const clang::IfStmt& statement);
    void executeSwitch(const clang::SwitchStmt& statement);
    void executeReturn(const clang::ReturnStmt& statement);
    void declare(const clang::VarDecl& variable);
    void declareTable(const clang::VarDecl& variable);
    void bind(const clang::VarDecl& variable, const std::optional<Value>& value);
    void bindParameter(unsigned index);
    void jumpTo(Target& target);
    void land(Target& target);
    /// Withdraws what is known of the variables that those statements change.
    void forget(std::initializer_list<const clang::Stmt*> statements);
    void say(std::string text, std::string variable = "");
    /// The lines that `work` says. They are conditional.
    Listing block(const std::function<void()>& work);
    void sayBlock(const std::string& head, Listing body);
    void sayBranches(const Value& condition, Listing ifTrue, Listing ifFalse);
    void spend(const clang::Stmt& statement);

    // Loops.cpp
    void executeLoop(const clang::Expr* test, const clang::Stmt* body, const clang::Expr* step, bool testsLast);
    std::optional<Counter> counterOf(const clang::Expr* test, const clang::Stmt* body, const clang::Expr* step);
    std::optional<Wide> stepOf(const clang::Expr& step);
    void executeRound(const clang::Stmt* body);
    /// The lines of a loop that makes at most so many rounds.
    Listing loopBlock(double rounds, const std::function<void()>& work);
    void unrollLoop(Wide rounds, const clang::Stmt* body, const clang::Expr* step);
    void countLoop(const Counter& counter, const clang::Stmt* body, const clang::Expr* step);

    // Expressions.cpp
    Value valueOf(const clang::Expr* given);
    Value valueOfLiteral(const clang::Expr& literal);
    Value valueOfCast(const clang::CastExpr& cast);
    Value valueOfList(const clang::InitListExpr& list);
    Value valueOfChoice(const clang::ConditionalOperator& choice);
    Value convert(const Value& value, clang::QualType from, clang::QualType to);
    /// An exact integer gets the text of its sum.
    Value settled(Value value, clang::QualType type);
    Value opaque(std::string text, Rank rank, clang::QualType type);
    /// The value as it is now, in a variable of its own, unless it is exact.
    Value kept(const Value& value, clang::QualType type, const std::string& stem = "value");
    Known anyOf(clang::QualType type) const;
    std::string spelled(clang::QualType type) const { return m_subject.spelled(type, m_location); }
    Integers integers() { return {m_unknowns, m_state.box, m_subject.context}; }

    // Operators.cpp
    Value valueOfUnary(const clang::UnaryOperator& operation);
    Value valueOfBinary(const clang::BinaryOperator& operation);
    Value operate(clang::BinaryOperatorKind operation, const Value& left, const Value& right, clang::QualType type);
    Value movePointer(const Value& pointer, clang::QualType type, const Value& steps, bool isBack);
    Value assign(const clang::BinaryOperator& operation, bool isUsed);
    Value increment(const clang::UnaryOperator& operation, bool isUsed);
    void discard(const clang::Expr* given);
    Condition conditionOf(const clang::Expr* given);
    Condition conditionOfLogic(const clang::BinaryOperator& operation);
    Condition conditionOfComparison(const clang::BinaryOperator& operation);
    Condition decided(bool isTrue);
    void assumeAtLeast(State& state, const clang::Expr* left, const Known& greater, const clang::Expr* right,
                       const Known& less, Wide more);

    // Locations.cpp
    Location locationOf(const clang::Expr* given);
    Location locationOfVariable(const clang::VarDecl& variable);
    Location locationOfElement(const clang::ArraySubscriptExpr& element);
    Location locationOfMember(const clang::MemberExpr& member);
    Location pointee(const Value& pointer, clang::QualType type, const Value& index);
    /// The text by which the location is read or written.
    std::string access(const Location& location, bool isRead, bool isWrite);
    Value read(const Location& location, clang::QualType type);
    void write(const Location& location, const Value& value);
    /// For a built-in that may touch any of the data.
    void accessAll(const Value& pointer, bool isWrite);
    bool isTracked(const clang::VarDecl& variable) const;
    bool isCertain() const { return m_depth == 0 && m_openJumps == 0; }
    Wide sizeOf(clang::QualType type) const;

    // Calls.cpp
    Value valueOfCall(const clang::CallExpr& call);
    Value inlineCall(const clang::FunctionDecl& function, const std::vector<Value>& arguments);
    std::optional<Value> valueOfRangeCall(const std::string& name, const std::vector<Value>& arguments,
                                          clang::QualType type);
    std::optional<Value> valueOfVectorAccess(const std::string& name, const clang::CallExpr& call,
                                             const std::vector<Value>& arguments);
    std::optional<Value> valueOfIntegerCall(const std::string& name, const clang::CallExpr& call,
                                            const std::vector<Value>& arguments);
    std::optional<Value> valueOfRealCall(const std::string& name, const std::vector<Value>& arguments,
                                         clang::QualType type);
    Value extreme(bool isMax, const Value& left, const Value& right, clang::QualType type);
    Value valueOfOtherCall(const clang::FunctionDecl& function, const clang::CallExpr& call,
                           const std::vector<Value>& arguments);
    void noteObstacle(const std::string& reason);

    const Subject& m_subject;
    Unknowns& m_unknowns;
    Names& m_names;
    Settings m_settings;
    Findings m_findings;
    Listing m_tables;
    std::map<const clang::VarDecl*, std::string> m_tableNames;
    std::vector<size_t> m_sharedCounters;

    // Of the current work-item.
    std::optional<std::array<Affine, 3>> m_ids;
    Listing m_lines;
    State m_state;
    std::map<const clang::VarDecl*, std::string> m_variableNames;
    std::list<Target> m_returns;
    std::list<Target> m_breaks;
    std::list<Target> m_continues;
    clang::SourceLocation m_location;
    int m_depth = 0;
    int m_openJumps = 0;
    int m_nesting = 0;
    double m_repeats = 1; ///< How often the current line may run.
    size_t m_fullLoops = 0;
    uint64_t m_work = 0;
};

/// Whether it is an integer that is no vector.
inline bool isWhole(clang::QualType type)
{
    return type->isIntegerType();
}

} // namespace kernlathe::optimise
