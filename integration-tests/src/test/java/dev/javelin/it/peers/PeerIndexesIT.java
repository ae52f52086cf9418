package dev.javelin.it.peers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.Soak;
import dev.javelin.it.peers.Commit.Like;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * After any commit of Javelin's, Lance's searches through every kind of index, whoever built it,
 * agree with a full scan, and still do after Lance's own next append and optimize. A wrong answer
 * is excused only if that release gives it after its own delete or update too.
 */
@Soak.Sampled
class PeerIndexesIT {
  private static final long SEED = Long.getLong("javelin.seed", 1);
  private static final int APPENDED_ID = 5000;

  /**
   * Lance builds its graphs with unseeded randomness, and now and then one cannot reach a row. So a
   * wrong answer through a graph counts only if the same commit gives one on so many builds.
   */
  private static final int GRAPH_BUILDS = 4;

  private static final Set<Kind> OF_LANCE_7 =
      EnumSet.complementOf(EnumSet.of(Kind.FM, Kind.IVF_HNSW_FLAT));
  private static final Set<Kind> OF_LANCE_12 = EnumSet.complementOf(EnumSet.of(Kind.IVF_HNSW_FLAT));
  private static final Set<Kind> OF_PYLANCE =
      EnumSet.complementOf(EnumSet.of(Kind.FM, Kind.IVF_RQ));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lance7(boolean stableRowIds) {
    onOwnIndexes(new Lance7(), "2.1", stableRowIds, OF_LANCE_7, Set.of());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lance12(boolean stableRowIds) {
    // Its binding searches and updates these, but cannot create them.
    Set<Kind> older = Set.of(Kind.ZONEMAP, Kind.BLOOM_FILTER, Kind.NGRAM, Kind.IVF_SQ);
    try (Peer peer = ScriptPeer.lance12()) {
      onOwnIndexes(peer, "2.2", stableRowIds, OF_LANCE_12, older);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void pylance(boolean stableRowIds) {
    try (Peer peer = ScriptPeer.pylance()) {
      onOwnIndexes(peer, "2.0", stableRowIds, OF_PYLANCE, Set.of());
    }
  }

  @Test
  void lance7OnJavelinsIndexes() {
    onJavelinsIndexes(new Lance7(), "2.1", OF_LANCE_7, 0);
  }

  @Test
  void lance12OnJavelinsIndexes() {
    try (Peer peer = ScriptPeer.lance12()) {
      onJavelinsIndexes(peer, "2.2", EnumSet.allOf(Kind.class), 1);
    }
  }

  @Test
  void pylanceOnJavelinsIndexes() {
    try (Peer peer = ScriptPeer.pylance()) {
      onJavelinsIndexes(peer, "2.0", OF_PYLANCE, 2);
    }
  }

  /** In the sample each commit goes to one or two of the peers, with stable row ids or without. */
  private void onOwnIndexes(
      Peer peer, String format, boolean stable, Set<Kind> kinds, Set<Kind> byLance7) {
    Consumer<SharedTable> index =
        table -> {
          kinds.stream()
              .filter(byLance7::contains)
              .forEach(kind -> new Lance7().index(table.folder(), kind));
          kinds.stream()
              .filter(kind -> !byLance7.contains(kind))
              .forEach(kind -> peer.index(table.folder(), kind));
        };
    check(peer, format, stable, kinds, index, sample(format.hashCode() + (stable ? 0 : 2), 4));
  }

  /**
   * In the sample the three peers take turns at the commits and vector kinds, and only one has
   * stable row ids.
   */
  private void onJavelinsIndexes(Peer peer, String format, Set<Kind> known, int turn) {
    Set<Kind> kinds = EnumSet.copyOf(known);
    kinds.retainAll(Kind.BY_JAVELIN);
    kinds.removeIf(kind -> kind.isVector() && !Soak.takes(kind.ordinal() + turn, 3));
    Consumer<SharedTable> index =
        table -> {
          kinds.forEach(
              kind ->
                  table
                      .javelin()
                      .indexes()
                      .create("" + kind, "" + kind, null, kind.options(format)));
          // No fault of the peer's excuses an index that it cannot search from the start.
          assertThat(wrongAnswers(peer, table).values()).allMatch(Searches::isOfAGraph);
        };
    for (boolean stable : List.of(false, true)) {
      if (stable == (turn == 1) || Soak.takes(1, 2)) {
        check(peer, format, stable, kinds, index, sample(turn, 3));
      }
    }
  }

  private static List<Commit> sample(int turn, int every) {
    return Arrays.stream(Commit.values())
        .filter(commit -> Soak.takes(commit.ordinal() + turn, every))
        .toList();
  }

  private void check(
      Peer peer,
      String format,
      boolean stable,
      Set<Kind> kinds,
      Consumer<SharedTable> index,
      List<Commit> sample) {
    List<Commit> commits = sample;
    Map<Commit, Map<String, String>> faults = Map.of();
    for (int build = 0; build < GRAPH_BUILDS; build++) {
      SharedTable base =
          new SharedTable(
              folder.resolve(stable + "-" + build + "/base.lance"), List.copyOf(kinds), SEED);
      base.create(format, stable);
      index.accept(base);
      faults = faults(peer, base, stable, commits);
      commits = List.copyOf(faults.keySet());
      if (faults.isEmpty()
          || !faults.values().stream()
              .allMatch(wrong -> wrong.values().stream().allMatch(Searches::isOfAGraph))) {
        break;
      }
    }
    assertThat(faults).as("seed %d", SEED).isEmpty();
  }

  /** The wrong answers after each commit that the peer's own like operation does not excuse. */
  private static Map<Commit, Map<String, String>> faults(
      Peer peer, SharedTable base, boolean stable, List<Commit> commits) {
    Map<Like, Set<String>> excused = new EnumMap<>(Like.class);
    for (Like like : Like.values()) {
      SharedTable own = base.copy("own-" + like);
      if (like == Like.UPDATE) {
        peer.update(own.folder(), own.rows(own.updatedIds(), SharedTable.UPDATED));
      } else {
        peer.delete(
            own.folder(),
            own.deletedIds().stream().map(String::valueOf).collect(joining(", ", "id IN (", ")")));
      }
      Map<String, String> wrong = carryOn(peer, own);
      if (!stable) {
        // Older releases look for phrases only in indexed rows. Nothing else may hide a fault here.
        wrong.values().removeIf(Searches::isOfAGraph);
        assertThat(wrong.keySet()).allMatch(what -> what.startsWith("phrase"));
      }
      excused.put(like, wrong.keySet());
    }
    Map<Commit, Map<String, String>> faults = new EnumMap<>(Commit.class);
    for (Commit commit : commits) {
      SharedTable table = base.copy(commit.name());
      commit.action.accept(table);
      assertThat(table.javelin().latest().verify()).as("%s", commit).isEmpty();
      Map<String, String> wrong = carryOn(peer, table);
      // Without stable row ids a sort takes rows out of the indexes, as an update does.
      wrong
          .keySet()
          .removeAll(excused.get(commit == Commit.SORT && !stable ? Like.UPDATE : commit.like));
      if (!wrong.isEmpty()) {
        faults.put(commit, wrong);
      }
    }
    return faults;
  }

  /** The wrong answers in a table as it is, after the peer's append, and after its optimize. */
  private static Map<String, String> carryOn(Peer peer, SharedTable table) {
    Map<String, String> wrong = new TreeMap<>();
    wrongAnswers(peer, table).forEach((kind, answer) -> wrong.put(kind + " at once", answer));
    peer.append(table.folder(), table.rows(List.of(APPENDED_ID, APPENDED_ID + 1), 0));
    wrongAnswers(peer, table).forEach((kind, answer) -> wrong.put(kind + " after append", answer));
    try {
      peer.optimize(table.folder());
    } catch (RuntimeException e) {
      wrong.put("optimize", e.toString());
    }
    wrongAnswers(peer, table)
        .forEach((kind, answer) -> wrong.put(kind + " after optimize", answer));
    return wrong;
  }

  private static Map<String, String> wrongAnswers(Peer peer, SharedTable table) {
    return new Searches(table, List.of(SharedTable.ROWS - 2, APPENDED_ID)).wrongAnswers(peer);
  }
}
