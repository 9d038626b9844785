// The Evaluator's statements, declarations and jumps.
#include "core/language/instrument/Spelling.h"
#include "core/language/optimise/Evaluator.h"

#include <fmt/format.h>

#include <utility>

namespace kernlathe::optimise {

Evaluator::Evaluator(const Subject& subject, Unknowns& unknowns, Names& names, Settings settings)
    : m_subject(subject), m_unknowns(unknowns), m_names(names), m_settings(std::move(settings))
{
}

Listing Evaluator::evaluate(const std::optional<std::array<Affine, 3>>& ids)
{
    m_ids = ids;
    m_state = {};
    m_fullLoops = 0;
    m_location = m_subject.kernel->getLocation();
    for (unsigned i = 0; i < m_subject.kernel->getNumParams(); ++i)
        bindParameter(i);
    m_returns.emplace_back();
    execute(m_subject.kernel->getBody());
    land(m_returns.back());
    m_returns.pop_back();
    m_findings.written.merge(m_state.written);
    return std::exchange(m_lines, {});
}

void Evaluator::bindParameter(unsigned index)
{
    const clang::ParmVarDecl& parameter = *m_subject.kernel->getParamDecl(index);
    const clang::QualType type = parameter.getType();
    Value value = opaque(parameter.getNameAsString(), Rank::Postfix, type);
    const std::optional<int64_t> given = m_subject.facts.arguments[index].value;
    if (given && index < 64 && (m_settings.constants >> index & 1) != 0) {
        value.known = integers().converted(Known::of(*given), type);
        value.known.arguments = uint64_t{1} << index;
        value = settled(value, type);
    } else if (type->isPointerType() && spaceNameOf(type->getPointeeType()) == "local") {
        noteObstacle("it uses local memory, which the work-items of a group share.");
        value.known.memory = Known::ownMemory;
    } else if (type->isPointerType() || type->isImageType()) {
        value.known = Known::of(0);
        value.known.memory = static_cast<int>(index);
    }
    if (!m_subject.isFixed(&parameter)) {
        bind(parameter, value);
        return;
    }
    m_variableNames[&parameter] = parameter.getNameAsString();
    m_state.variables[&parameter] = value.known;
}

void Evaluator::spend(const clang::Stmt& statement)
{
    constexpr uint64_t mostWork = 400'000;
    m_location = statement.getBeginLoc();
    if (++m_work > mostWork)
        m_subject.refuseAt(m_subject.kernel->getLocation(), "its code would become too long.");
}

void Evaluator::say(std::string text, std::string variable)
{
    m_lines.push_back({std::move(text), 0, std::move(variable)});
}

Listing Evaluator::block(const std::function<void()>& work)
{
    Listing outer = std::exchange(m_lines, {});
    ++m_depth;
    work();
    --m_depth;
    return std::exchange(m_lines, std::move(outer));
}

void Evaluator::sayBlock(const std::string& head, Listing body)
{
    say(head + " {");
    add(m_lines, std::move(body), 1);
    say("}");
}

void Evaluator::sayBranches(const Value& condition, Listing ifTrue, Listing ifFalse)
{
    sayBlock(fmt::format("if ({})", condition.text), std::move(ifTrue));
    if (ifFalse.empty())
        return;
    m_lines.pop_back();
    sayBlock("} else", std::move(ifFalse));
}

void Evaluator::jumpTo(Target& target)
{
    if (target.jump.empty()) {
        target.label = m_names.fresh("done");
        target.jump = fmt::format("goto {};", target.label);
    }
    say(target.jump);
    target.state = either(target.state, m_state, m_unknowns);
    ++target.jumps;
    ++m_openJumps;
    m_state.isReachable = false;
}

void Evaluator::land(Target& target)
{
    m_openJumps -= target.jumps;
    m_state = either(m_state, target.state, m_unknowns);
    if (target.label.empty())
        return;
    const bool fallsThrough = m_lines.back().text == target.jump && m_lines.back().depth == 0;
    if (fallsThrough)
        m_lines.pop_back();
    if (target.jumps > (fallsThrough ? 1 : 0))
        say(target.label + ":;");
}

void Evaluator::forget(std::initializer_list<const clang::Stmt*> statements)
{
    for (const clang::Stmt* root : statements) {
        const Body body(root);
        for (const clang::Stmt* statement : body.statements()) {
            const auto variable = m_state.variables.find(variableHolding(targetOf(statement)));
            if (variable == m_state.variables.end())
                continue;
            const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(statement);
            const int memory = variable->second.memory;
            variable->second = anyOf(variable->first->getType());
            // A pointer that only moves stays in its data.
            if (!binary || binary->isCompoundAssignmentOp())
                variable->second.memory = memory;
        }
    }
}

void Evaluator::execute(const clang::Stmt* statement)
{
    if (!statement || !m_state.isReachable)
        return;
    spend(*statement);
    if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
        discard(expression);
    } else if (const auto* compound = llvm::dyn_cast<clang::CompoundStmt>(statement)) {
        for (const clang::Stmt* each : compound->body()) {
            if (llvm::isa<clang::LabelStmt>(each))
                m_subject.refuseAt(each->getBeginLoc(), "it uses goto.");
            execute(each);
        }
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
        for (const clang::Decl* each : declarations->decls()) {
            if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(each))
                declare(*variable);
            else if (llvm::isa<clang::RecordDecl>(each) || each->hasAttrs())
                m_subject.refuseAt(each->getLocation(), "it declares a type within a function.");
        }
    } else if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(statement)) {
        executeIf(*branch);
    } else if (const auto* counted = llvm::dyn_cast<clang::ForStmt>(statement)) {
        execute(counted->getInit());
        executeLoop(counted->getCond(), counted->getBody(), counted->getInc(), false);
    } else if (const auto* first = llvm::dyn_cast<clang::WhileStmt>(statement)) {
        executeLoop(first->getCond(), first->getBody(), nullptr, false);
    } else if (const auto* last = llvm::dyn_cast<clang::DoStmt>(statement)) {
        executeLoop(last->getCond(), last->getBody(), nullptr, true);
    } else if (const auto* cases = llvm::dyn_cast<clang::SwitchStmt>(statement)) {
        executeSwitch(*cases);
    } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(statement)) {
        executeReturn(*exit);
    } else if (llvm::isa<clang::BreakStmt>(statement)) {
        jumpTo(m_breaks.back());
    } else if (llvm::isa<clang::ContinueStmt>(statement)) {
        jumpTo(m_continues.back());
    } else if (const auto* hinted = llvm::dyn_cast<clang::AttributedStmt>(statement)) {
        // The user's wish to unroll is met by the recipe's.
        execute(hinted->getSubStmt());
    } else if (!llvm::isa<clang::NullStmt>(statement)) {
        m_subject.refuseAt(m_location, llvm::isa<clang::GotoStmt, clang::LabelStmt>(statement)
                                           ? "it uses goto."
                                           : "the analysis does not know this statement.");
    }
}

void Evaluator::executeIf(const clang::IfStmt& statement)
{
    Condition condition = conditionOf(statement.getCond());
    if (const std::optional<Wide> known = condition.value.known.constant()) {
        execute(*known != 0 ? statement.getThen() : statement.getElse());
        return;
    }
    m_state = std::move(condition.ifTrue);
    Listing ifTrue = block([&] { execute(statement.getThen()); });
    const State afterTrue = std::exchange(m_state, std::move(condition.ifFalse));
    Listing ifFalse = block([&] { execute(statement.getElse()); });
    m_state = either(afterTrue, m_state, m_unknowns);
    sayBranches(condition.value, std::move(ifTrue), std::move(ifFalse));
}

void Evaluator::executeSwitch(const clang::SwitchStmt& statement)
{
    const Value subject = valueOf(statement.getCond());
    const auto* body = llvm::dyn_cast<clang::CompoundStmt>(statement.getBody());
    if (!body)
        m_subject.refuseAt(statement.getBeginLoc(), "its switch has no braces.");
    const State entry = m_state;
    std::set<const clang::Stmt*> unseen;
    for (const clang::SwitchCase* each = statement.getSwitchCaseList(); each; each = each->getNextSwitchCase())
        unseen.insert(each);
    m_breaks.push_back({"break;"});
    m_state.isReachable = false;
    Listing lines = block([&] {
        for (const clang::Stmt* each : body->body()) {
            for (; llvm::isa<clang::SwitchCase>(each); each = llvm::cast<clang::SwitchCase>(each)->getSubStmt()) {
                const auto* label = llvm::dyn_cast<clang::CaseStmt>(each);
                if (label && label->caseStmtIsGNURange())
                    break;
                say(label ? fmt::format("case {}:;", valueOf(label->getLHS()).text) : "default:;");
                m_state = either(m_state, entry, m_unknowns);
                unseen.erase(each);
            }
            if (llvm::isa<clang::DeclStmt>(each) && !m_state.isReachable)
                m_subject.refuseAt(each->getBeginLoc(), "its switch jumps past this declaration.");
            execute(each);
        }
    });
    if (!unseen.empty())
        m_subject.refuseAt(statement.getBeginLoc(), "its switch jumps into a block.");
    sayBlock(fmt::format("switch ({})", subject.text), std::move(lines));
    m_state = either(m_state, entry, m_unknowns);
    land(m_breaks.back());
    m_breaks.pop_back();
}

void Evaluator::executeReturn(const clang::ReturnStmt& statement)
{
    Target& target = m_returns.back();
    if (statement.getRetValue() && !target.result.empty()) {
        const Value value = valueOf(statement.getRetValue());
        say(fmt::format("{} = {};", target.result, value.text), target.result);
        target.returned = target.returned ? either(*target.returned, value.known) : value.known;
    } else {
        execute(statement.getRetValue());
    }
    jumpTo(target);
}

void Evaluator::declare(const clang::VarDecl& variable)
{
    const clang::QualType type = variable.getType();
    const clang::QualType item = m_subject.context.getBaseElementType(type);
    if (variable.hasAttrs() || item.isVolatileQualified())
        m_subject.refuseAt(variable.getLocation(),
                           fmt::format("'{}' is volatile or has an attribute.", variable.getNameAsString()));
    if (spaceNameOf(item) == "local") {
        noteObstacle("it uses local memory, which the work-items of a group share.");
        const std::string name = m_variableNames[&variable] = m_names.fresh(variable.getNameAsString());
        m_tables.push_back({fmt::format("__local {};", m_subject.declared(type, name, m_location))});
        return;
    }
    const clang::Expr* initializer = variable.getInit();
    const auto namesVariable = [](const clang::Stmt* each) {
        const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(each);
        return (name && llvm::isa<clang::VarDecl>(name->getDecl())) || llvm::isa<clang::CallExpr>(each);
    };
    const bool isTable = type->isArrayType() && initializer && m_subject.isFixed(&variable) &&
                         std::ranges::none_of(Body(initializer).statements(), namesVariable);
    if (isTable || variable.hasGlobalStorage() || spaceNameOf(item) == "constant" || type->isSamplerT())
        declareTable(variable);
    else
        bind(variable, initializer ? std::optional(valueOf(initializer)) : std::nullopt);
}

void Evaluator::declareTable(const clang::VarDecl& variable)
{
    const clang::QualType type = variable.getType();
    if (!variable.getInit() || (variable.hasGlobalStorage() && !type.isConstant(m_subject.context)))
        m_subject.refuseAt(variable.getLocation(), fmt::format("'{}' outlives a launch.", variable.getNameAsString()));
    std::string& name = m_tableNames[&variable];
    if (name.empty()) {
        name = m_names.fresh(variable.getNameAsString());
        const bool isConstant = spaceNameOf(m_subject.context.getBaseElementType(type)) == "constant";
        m_tables.push_back({fmt::format("{} {} = {};", isConstant ? "__constant" : "const",
                                        m_subject.declared(type, name, m_location), valueOf(variable.getInit()).text),
                            0, name});
    }
    m_variableNames[&variable] = name;
}

void Evaluator::bind(const clang::VarDecl& variable, const std::optional<Value>& value)
{
    const clang::QualType type = variable.getType();
    std::string& name = m_variableNames[&variable];
    // No variable can hold these.
    if (value && (type->isImageType() || type->isSamplerT())) {
        name = value->text;
    } else {
        name = m_names.fresh(variable.getName().empty() ? "unused" : variable.getNameAsString());
        say(m_subject.declared(type, name, m_location) + (value ? " = " + value->text : "") + ";", name);
    }
    if (isTracked(variable))
        m_state.variables[&variable] = value ? value->known : anyOf(type);
}

} // namespace kernlathe::optimise
