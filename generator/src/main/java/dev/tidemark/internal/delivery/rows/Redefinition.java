package dev.tidemark.internal.delivery.rows;

import static dev.tidemark.internal.value.Sequences.concat;
import static dev.tidemark.internal.value.Sequences.prepend;

import dev.tidemark.internal.delivery.core.Context;
import dev.tidemark.internal.delivery.core.Mode;
import dev.tidemark.internal.delivery.core.Operator;
import dev.tidemark.internal.delivery.core.State;
import dev.tidemark.internal.delivery.core.Variables;
import dev.tidemark.internal.delivery.plan.DefinitionFacts;
import dev.tidemark.internal.delivery.plan.Replay;
import dev.tidemark.internal.delivery.source.ReplayRange;
import dev.tidemark.internal.delivery.source.SourceOffsets;
import dev.tidemark.internal.delivery.source.SourceRows;
import dev.tidemark.internal.delivery.source.SourceTables;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.TypeKind;
import dev.tidemark.internal.model.Union;
import dev.tidemark.internal.sql.Choices;
import dev.tidemark.internal.sql.Condition;
import dev.tidemark.internal.sql.Expr;
import dev.tidemark.internal.sql.From;
import dev.tidemark.internal.sql.Jsons;
import dev.tidemark.internal.sql.Lists;
import dev.tidemark.internal.sql.Row;
import dev.tidemark.internal.sql.Select;
import dev.tidemark.internal.sql.Sql;
import dev.tidemark.internal.sql.Statement;
import dev.tidemark.internal.sql.Texts;
import dev.tidemark.internal.sql.Variable;
import java.util.List;

/** Notices a change of the definition that would give other results for the delivered rows. */
public record Redefinition(Context context) implements Operator {
  private static final Variable STORED = Variables.FACTS;
  private static final Variable WANTED = Variables.texts("wanted");
  private static final Variable MISSING = Variables.texts("missing");
  private static final Variable COMPARED = Variables.text("compared");
  private static final Variable HASH = Variables.text("definition");
  private static final Variable DIFFERS = Variables.flag("differs");
  private static final Expr FACT = Sql.name("fact");
  private static final Expr MEMBER = Texts.extract(FACT, "^[^ ]+");

  private DefinitionFacts facts() {
    return context.plan().facts();
  }

  private static From each(Expr facts) {
    return From.unnest(facts, FACT.sql());
  }

  private static Expr literal(List<String> facts) {
    return Lists.of(facts.stream().map(Sql::string).toList());
  }

  @Override
  public void declare(State state) {
    state.reads.put(HASH, Sql.string(facts().hash()));
    state.keep(STORED, DefinitionFacts.STORED);
    state.keep(COMPARED, DefinitionFacts.COMPARED);
    state.keep(Variables.REDEFINED, DefinitionFacts.CHANGED_AT);
  }

  @Override
  public Statement stage() {
    Replay replay = context.replay();
    Condition renews =
        Condition.any(
            Variables.FIRST,
            Lists.length(STORED).eq(0),
            Condition.all(Mode.REPLAY.holds(), ReplayRange.ALL.holds())
                .onlyIf(
                    replay != null
                        && replay.compared().equals(Replay.repeatable(context.consumer()))
                        && !replay.sparesEarlyRows()));
    Statement agree =
        Statement.setAll(
            List.of(STORED, COMPARED, Variables.REDEFINED), List.of(agreed(), HASH, Sql.NULL));
    return Statement.section(
        "If the definition has changed, see whether the delivered rows still agree with it.",
        Statement.when(
            Condition.any(COMPARED.isDistinctFrom(HASH), Variables.REDEFINED.isNotNull()),
            Statement.comment(
                "A fact is a copied column, a rule's or a value's hash after =, or a limit on the"
                    + " rows after !."),
            WANTED.set(wanted()),
            new Statement.Choice(
                renews,
                agree,
                Statement.when(
                    Condition.all(Mode.CALL.holds(), COMPARED.isDistinctFrom(HASH)),
                    compare(),
                    Statement.setAll(
                        List.of(STORED, COMPARED, Variables.REDEFINED),
                        List.of(
                            Choices.choose(DIFFERS.holds(), STORED, agreed()),
                            HASH,
                            Choices.only(DIFFERS.holds(), Variables.WATERMARK))))),
            Statement.when(
                Variables.BUSY.holds(),
                Statement.comment(
                    "Only the facts that hold for both the old and the new rows stay."),
                Statement.setAll(
                    List.of(STORED, COMPARED),
                    List.of(shared(), Choices.only(COMPARED.eq(HASH), HASH))))));
  }

  /** A union's columns stand on one line for each member, after its name. */
  private Expr wanted() {
    DefinitionFacts facts = facts();
    if (context.consumer().members().isEmpty()) {
      return literal(facts.all());
    }
    Expr line = Sql.name("line");
    Expr lines =
        Lists.onLines(
            facts.columns().entrySet().stream()
                .map(each -> Sql.string(String.join(" ", prepend(each.getKey(), each.getValue()))))
                .toList());
    return Lists.joinedTo(
        literal(concat(facts.rules(), facts.given())),
        Select.of(Texts.joined(Texts.extract(line, "^[^ ]+ "), FACT))
            .from(
                From.unnest(lines, line.sql())
                    .crossJoin(From.numbered(Lists.words(line), FACT.sql(), "place")))
            .where(Sql.name("place").gt(0))
            .array());
  }

  /** The rows of a member that has left keep their columns until it comes back. */
  private Condition isOfFormerMember() {
    return SourceOffsets.of(context)
        .covers(unused -> MEMBER)
        .not()
        .onlyIf(!context.consumer().members().isEmpty());
  }

  private Expr agreed() {
    return isOfFormerMember().isAbsent()
        ? WANTED
        : Lists.joinedTo(
            WANTED, Select.of(FACT).from(each(STORED)).where(isOfFormerMember()).array());
  }

  private Expr shared() {
    Select kept =
        Select.of(FACT)
            .from(each(STORED))
            .where(
                Condition.any(WANTED.has(FACT), Texts.matches(FACT, "^!"), isOfFormerMember()),
                FACT.isIn(literal(facts().given())).not().onlyIf(!facts().given().isEmpty()));
    return facts().given().isEmpty()
        ? kept.array()
        : Lists.joinedTo(kept.array(), literal(facts().given()));
  }

  private Statement compare() {
    DefinitionFacts facts = facts();
    Condition isNarrower =
        Condition.all(
            facts.given().stream()
                .filter(each -> each.startsWith(DefinitionFacts.WITHIN))
                .map(
                    own ->
                        Condition.all(
                            Texts.matches(FACT, "^" + DefinitionFacts.WITHIN),
                            FACT.ge(Sql.string(own))))
                .toList());
    Condition isLifted =
        Condition.exists(
            each(STORED),
            WANTED.has(FACT).not(),
            isNarrower.not(),
            Condition.any(Texts.matches(FACT, "^!"), MISSING.has(Texts.extract(FACT, "^(.+)="))));
    Condition isDelivered =
        context.consumer().members().isEmpty()
            ? Condition.NONE
            : SourceOffsets.of(context).isBackfilled(unused -> MEMBER).not();
    return Statement.of(
        MISSING.set(
            Select.of(FACT)
                .from(each(WANTED))
                .where(
                    STORED.has(FACT).not(),
                    FACT.isIn(literal(facts.given())).not().onlyIf(!facts.given().isEmpty()),
                    isDelivered)
                .array()),
        DIFFERS.set(
            Condition.any(Condition.exists(each(MISSING), Texts.matches(FACT, "=")), isLifted)),
        Statement.when(
            Condition.all(DIFFERS.holds().not(), MISSING.hasAny()), oldRowsHaveValues()));
  }

  private Statement oldRowsHaveValues() {
    boolean isSharded = context.consumer().shards() != null;
    SourceRows source = SourceRows.of(context);
    Column whole = Column.of(SourceTables.WHOLE_ROW, TypeKind.STRING, context.source().at());
    SourceTables.Reading old =
        source
            .tables()
            .before(
                isSharded ? context.plan().read() : List.of(whole), unused -> source.everything());
    Expr path = Sql.name("tidemark_path");
    Expr name = Texts.lowerCase(path);
    Statement read =
        DIFFERS.set(
            Condition.exists(
                old.rows()
                    .crossJoin(
                        From.unnest(
                            Jsons.pathsIn(Jsons.knownIn(old.column().apply(whole.name()))),
                            path.sql())),
                old.filter(),
                MISSING.has(
                    context.consumer().members().isEmpty()
                        ? name
                        : Texts.joined(old.column().apply(Union.SOURCE_TABLE), " ", name))));
    if (isSharded || !context.consumer().members().isEmpty()) {
      return read;
    }
    Row empty = new Row("tidemark_empty");
    Select nulls =
        Select.of(empty.all())
            .from(
                From.unnest(Lists.of(List.of(Sql.ONE)))
                    .leftJoin(empty.of(old.select(List.of(Sql.STAR)).none().rows()))
                    .on(Condition.TRUE));
    return Statement.of(
        Statement.comment(
            "A new column matters only if an old row has a value. The rows are read only if the"
                + " source had that column."),
        Statement.when(
            Condition.exists(
                empty
                    .of(nulls.rows())
                    .crossJoin(From.unnest(Jsons.pathsIn(Jsons.toJson(empty.whole())), path.sql())),
                name.isIn(Select.of(Texts.extract(FACT, "^[^.]+")).from(each(MISSING)))),
            read));
  }
}
