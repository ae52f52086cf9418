package dev.javelin.spark.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DocLinksTest {
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)");

  @Test
  void linksLeadToFilesAndHeadings() throws IOException {
    List<Page> pages = new ArrayList<>(Page.manual());
    pages.add(Page.read(Page.ROOT.resolve("examples/README.md")));
    pages.add(Page.read(Page.ROOT.resolve("CHANGELOG.md")));
    for (Page page : pages) {
      for (MatchResult link : LOCAL_LINK.matcher(page.prose()).results().toList()) {
        Path target =
            link.group(1).isEmpty() ? page.file() : page.file().resolveSibling(link.group(1));
        assertThat(target).as("%s in %s", link.group(), page).exists();
        if (!link.group(2).isEmpty()) {
          assertThat(anchors(Page.read(target)))
              .as("%s in %s", link.group(), page)
              .contains(link.group(2));
        }
      }
    }
  }

  @Test
  void readmeListsEveryPage() throws IOException {
    List<Page> pages = Page.manual();
    for (Page page : pages.subList(1, pages.size())) {
      assertThat(pages.get(0).prose()).contains("](docs/" + page + ")");
    }
  }

  /** As GitHub derives them from the headings. */
  private static List<String> anchors(Page page) {
    return HEADING
        .matcher(page.prose())
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
