package dev.tidemark.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CronTest {
  private static final Pattern DAILY =
      Pattern.compile("every (\\d+) (minutes|hours) from (\\S+) to (\\S+)");

  @Test
  void everyIntervalKeepsItsPaceStaysFiveMinutesApartAndAvoidsTheFullHourWhereItCan() {
    for (int minutes = 5; minutes <= 720; minutes++) {
      Matcher cron = DAILY.matcher(Cron.of(Duration.ofMinutes(minutes), "seed" + minutes).text());
      assertThat(cron.matches()).as("%d", minutes).isTrue();
      int step = Integer.parseInt(cron.group(1)) * (cron.group(2).equals("hours") ? 60 : 1);
      int first = LocalTime.parse(cron.group(3)).toSecondOfDay() / 60;
      int end = LocalTime.parse(cron.group(4)).toSecondOfDay() / 60;
      List<Integer> runs =
          IntStream.iterate(first, time -> time <= end, time -> time + step).boxed().toList();
      assertThat(step).isEqualTo(minutes);
      assertThat(1440 + first - runs.get(runs.size() - 1))
          .as("the gap over midnight at %d", minutes)
          .isBetween(
              1440 % minutes == 0 ? minutes : 5, 1440 % minutes == 0 ? minutes : 2 * minutes - 1);
      // A short interval that shares no factor with 60 meets every minute of the hour.
      assertThat(
              runs.stream().anyMatch(time -> time % 60 == 0)
                  && (minutes > 24 || minutes % 2 == 0 || minutes % 3 == 0 || minutes % 5 == 0))
          .as("%d", minutes)
          .isFalse();
    }
  }

  @Test
  void aDayOrMoreStartsOffTheHour() {
    assertThat(Cron.of(Duration.ofDays(1), "a").text()).matches("every day 00:(?!00)\\d\\d");
    assertThat(Cron.of(Duration.ofDays(2), "a").anchor().getEpochSecond() % 3600).isPositive();
  }
}
