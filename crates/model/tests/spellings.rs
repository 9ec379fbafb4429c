//! What is written reads back as the same value, in every spelling.
#![allow(clippy::unwrap_used)]

use driftbook_model::{Day, Parameter, Time, ValueType, units};
use proptest::{collection::vec, prelude::*};

fn day(number: i64) -> Day {
    Time::from_micros(number * 86_400_000_000).unwrap().day()
}

fn values() -> impl Strategy<Value = (ValueType, Vec<String>)> {
    let of = |kind, text: BoxedStrategy<String>| (Just(kind), vec(text, 1..4));
    prop_oneof![
        of(ValueType::String, "[ -~é\n]{0,6}".boxed()),
        of(ValueType::Int, " ?[-+]?[0-9]{1,18}".boxed()),
        of(ValueType::Float, "-?[0-9]{1,4}\\.[0-9]{0,4}(E-?[0-9]{1,2})?".boxed()),
        of(ValueType::Bool, "true|No|1|FALSE".boxed()),
        of(ValueType::Date, "[-+][0-9]{1,9}[dw]|20[0-9]{2}/[1-9]/[1-9]".boxed()),
        of(
            ValueType::Datetime,
            "-[0-9]{1,9}d|2026-05-1[0-9]T0[0-9]:30:00\\.[0-9]{1,9}\\+02:00".boxed()
        ),
    ]
}

proptest! {
    #[test]
    fn a_time_reads_back_from_each_spelling(second in 100_000_000..4_000_000_000_i64, micros in 0..1_000_000_i64, hours in -12..=14_i8) {
        let zone = jiff::tz::Offset::constant(hours).to_time_zone();
        let local = jiff::Timestamp::from_second(second).unwrap().to_zoned_datetime(zone);
        for pattern in ["%FT%T%:z", "%F %T %z", "%a, %d %b %Y %T %z", "%s"] {
            let text = local.strftime(pattern).to_string();
            prop_assert_eq!(text.parse::<Time>().unwrap().micros(), second * 1_000_000, "{}", text);
        }
        let time = Time::from_micros(second * 1_000_000 + micros).unwrap();
        prop_assert_eq!([time.to_string().parse(), time.to_sql().parse()], [Ok(time), Ok(time)]);
    }

    #[test]
    fn days_count_as_whole_numbers_do(today in 0..40_000_i64, weeks in -999..999_i64) {
        let then = day(today + 7 * weeks);
        let written = then.to_string();
        for text in [format!("{weeks:+}w"), format!("{:+}d", 7 * weeks), written.replace('-', "/"), written.replace('-', ""), written] {
            prop_assert_eq!(Day::read(&text, day(today)), Ok(then));
        }
        prop_assert_eq!(then.days_since(day(today)), 7 * weeks);
    }

    #[test]
    fn a_quantity_is_within_half_a_percent_of_its_value(digits in -10.0..10.0_f64, power in -15..18_i32, is_time: bool) {
        let (value, unit) = (digits * 10_f64.powi(power), if is_time { "s" } else { "B" });
        let text = units::quantity(value, unit);
        let (number, prefix) = text.strip_suffix(unit).unwrap().split_once(' ').unwrap();
        let thousands = ["n", "µ", "m", "", "k", "M", "G", "T"].iter().position(|own| *own == prefix).unwrap();
        let read = number.replace(',', "").parse::<f64>().unwrap() * 1000_f64.powi(thousands as i32 - 3);
        prop_assert!((read - value).abs() <= 0.005 * value.abs(), "{text}");
    }

    #[test]
    fn a_binding_is_written_as_text_that_binds_to_it_again((kind, texts) in values(), is_list: bool) {
        let parameter = Parameter { kind, is_list, ..Parameter::inferred("p", "") };
        let text = if is_list { serde_json::to_string(&texts).unwrap() } else { texts[0].clone() };
        let binding = parameter.bind(&[&text], day(20_000)).unwrap();
        prop_assert_eq!(binding.values.len(), if is_list { texts.len() } else { 1 });
        prop_assert_eq!(parameter.bind(&[&binding.to_string()], day(9)), Ok(binding));
    }

    #[test]
    fn a_value_is_always_of_the_type_that_is_inferred_from_it(text in "[-+0-9.edw ]{0,10}|\\PC{0,6}") {
        let parameter = Parameter::inferred("p", &text);
        let binding = parameter.bind(&[&text], day(20_000)).unwrap();
        match parameter.kind {
            ValueType::Float => prop_assert_eq!(binding.value().parse::<f64>(), text.parse()),
            ValueType::Date => prop_assert!(binding.value().parse::<Day>().is_ok()),
            _ => prop_assert_eq!(binding.value(), text),
        }
    }
}
